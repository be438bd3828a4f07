// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Looks through the host's profiles, then through the built-in ones.

#include "conversions/ChangeType/Profiles/Profiles.h"

#include "capi/Glue/Profiles.h"
#include "conversions/Support/Types.h"

#include <fnmatch.h>
#include <stdio.h>

bool dtypeMatchesAny(const char *patterns, const char *name) {
  for (const char *at = patterns; at && *at; at += strspn(at, " ")) {
    int length = (int)strcspn(at, " ");
    char word[256];
    snprintf(word, sizeof word, "%.*s", length, at);
    if (fnmatch(word, name, 0) == 0)
      return true;
    at += length;
  }
  return false;
}

static const DtypeOpProfile *rowIn(const DtypeProfile *profile,
                                   const char *name) {
  size_t length = strlen(profile->dialect);
  if (strncmp(name, profile->dialect, length) != 0 || name[length] != '.')
    return NULL;
  for (intptr_t i = 0; i < profile->numOps; ++i)
    if (dtypeMatchesAny(profile->ops[i].names, name + length + 1))
      return &profile->ops[i];
  return NULL;
}

const DtypeOpProfile *dtypeFindRow(MlirOperation op,
                                   const DtypeProfile **profile) {
  MlirContext context = mlirOperationGetContext(op);
  for (intptr_t i = 0; (*profile = dtypeContextGetProfile(context, i)); ++i) {
    const DtypeOpProfile *row = rowIn(*profile, nameOf(op));
    if (row)
      return row;
  }
  const DtypeProfile *lists[] = {dtypeUpstreamProfiles, dtypeStablehloProfiles};
  for (intptr_t i = 0; i < COUNT(lists); ++i) {
    for (*profile = lists[i]; (*profile)->dialect; ++*profile) {
      const DtypeOpProfile *row = rowIn(*profile, nameOf(op));
      if (row)
        return row;
    }
  }
  *profile = NULL;
  return NULL;
}

bool dtypeProfileCanCast(const DtypeProfile *profile, MlirType from,
                         MlirType to) {
  if (!profile || !profile->buildCast)
    return false;
  if (profile->canCast)
    return profile->canCast(from, to, profile->userData);
  if (mlirTypeIsAVector(from) || mlirTypeIsATensor(from))
    from = elementOf(from);
  return mlirTypeIsAComplex(from) ||
         dtypeFormatOf(from).family != DtypeFamilyNone;
}
