// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Prints MLIR's diagnostics. Its default handler drops warnings and notes.

#include "tools/dtype-run/Diagnostics.h"

#include "tools/dtype-run/Support.h"

#include "mlir-c/Diagnostics.h"
#include "llvm-c/ErrorHandling.h"

#include <stdlib.h>
#include <string.h>

void writePiece(MlirStringRef piece, void *file) {
  fwrite(piece.data, 1, piece.length, file);
}

void printLocation(FILE *file, MlirLocation loc) {
  if (mlirLocationIsAFileLineColRange(loc)) {
    writePiece(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(loc)),
               file);
    int line = mlirLocationFileLineColRangeGetStartLine(loc);
    if (line)
      fprintf(file, ":%d:%d", line,
              mlirLocationFileLineColRangeGetStartColumn(loc));
    fputs(": ", file);
  } else if (mlirLocationIsAName(loc)) {
    printLocation(file, mlirLocationNameGetChildLoc(loc));
  } else if (mlirLocationIsACallSite(loc)) {
    printLocation(file, mlirLocationCallSiteGetCallee(loc));
  } else if (mlirLocationIsAFused(loc) &&
             mlirLocationFusedGetNumLocations(loc)) {
    MlirLocation *parts =
        ALLOCATE(MlirLocation, mlirLocationFusedGetNumLocations(loc));
    mlirLocationFusedGetLocations(loc, parts);
    printLocation(file, parts[0]);
    free(parts);
  } else {
    fputs("dtype-run: ", file);
  }
}

static MlirLogicalResult print(MlirDiagnostic diagnostic, void *unused) {
  static const char *const severities[] = {[MlirDiagnosticError] = "error",
                                           [MlirDiagnosticWarning] = "warning",
                                           [MlirDiagnosticNote] = "note",
                                           [MlirDiagnosticRemark] = "remark"};
  char *text;
  size_t size;
  FILE *stream = checked(open_memstream(&text, &size));
  mlirDiagnosticPrint(diagnostic, writePiece, stream);
  fclose(stream);
  // This note dumps the op, which may be the whole module.
  if (strstr(text, "see current operation") != text) {
    printLocation(stderr, mlirDiagnosticGetLocation(diagnostic));
    fprintf(stderr, "%s: %s\n",
            severities[mlirDiagnosticGetSeverity(diagnostic)], text);
  }
  free(text);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); ++i)
    print(mlirDiagnosticGetNote(diagnostic, i), unused);
  return mlirLogicalResultSuccess();
}

static void reportFatal(const char *reason) {
  fatal("LLVM cannot compile the module: %s", reason);
}

void printDiagnostics(MlirContext context) {
  LLVMInstallFatalErrorHandler(reportFatal);
  mlirContextAttachDiagnosticHandler(context, print, NULL, NULL);
}
