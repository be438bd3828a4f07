// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A string that grows in an arena.

#ifndef DTYPE_CONVERSIONS_SUPPORT_TEXT_H
#define DTYPE_CONVERSIONS_SUPPORT_TEXT_H

#include "conversions/Support/Arena.h"

#include "mlir-c/Support.h"

/// Starts out with only its arena set.
typedef struct Text {
  Arena *arena;
  LIST(char) chars;
} Text;

/// An `MlirStringCallback` that appends to the `Text` at `text`.
static inline void appendText(MlirStringRef piece, void *text) {
  Text *t = text;
  for (size_t i = 0; i < piece.length; ++i)
    PUSH(t->arena, t->chars, piece.data[i]);
}

/// Returns the text so far, which ends in NUL as MLIR's parsers expect.
static inline MlirStringRef textOf(Text *text) {
  PUSH(text->arena, text->chars, '\0');
  return mlirStringRefCreate(text->chars.items, --text->chars.size);
}

#endif // DTYPE_CONVERSIONS_SUPPORT_TEXT_H
