// The scanner stays inside any text, and finds the same with CRLF line ends.
// The first byte may repeat the rest, so that short inputs can reach the
// limits.
//
// REQUIRES: libfuzzer
// RUN: %fuzz_cc %s %source/tools/Driver/Scan.c -o %t \
// RUN:   %source/conversions/Support/Arena.c %source/conversions/Support/Map.c
// RUN: rm -rf %t.corpus && mkdir %t.corpus
// RUN: %t -seed=1 -runs=1000 -max_len=64 %t.corpus %S/Inputs/scan

#include "tools/Driver/Scan.h"

#undef NDEBUG
#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char *refusalOf(const uint8_t *part, size_t size, int times,
                             bool crlf) {
  // With no room behind the text, a read past its end is noticed.
  size_t length = size * times;
  for (size_t i = 0; i < size; ++i)
    length += crlf && part[i] == '\n' ? times : 0;
  char *text = malloc(length), *end = text;
  for (size_t i = 0; i < size * times; ++i) {
    if (crlf && part[i % size] == '\n')
      *end++ = '\r';
    *end++ = part[i % size];
  }
  Findings findings = {0};
  dtypeScanText(mlirStringRefCreate(text, length), &findings);
  const char *at = findings.refusal.at;
  assert(!at || (at >= text && at < text + length));
  free(text);
  return findings.refusal.message;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2)
    return -1;
  int times = data[0] % 8 == 1 ? 1 + 4096 / size : 1;
  assert(refusalOf(data + 1, size - 1, times, false) ==
         refusalOf(data + 1, size - 1, times, true));
  return 0;
}
