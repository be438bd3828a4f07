// Applies the rounding of constants to an array, for rounding.py.

#include "dialect/Rules/Rounding.h"

#include <stdlib.h>
#include <string.h>

static DtypeFormat parse(const char *name) {
  if (name[0] == 'i' || name[0] == 'u')
    return dtypeIntegerFormat((int)strtol(strchr(name, 'i') + 1, NULL, 10),
                              name[0] == 'i');
  return dtypeFloatFormat(name, strlen(name));
}

void convert(const char *source, const char *target, int saturate, int count,
             uint64_t *patterns) {
  DtypeFormat from = parse(source), to = parse(target);
  DtypeOverflow overflow =
      saturate ? DtypeOverflowSaturate : DtypeOverflowDefault;
  for (int i = 0; i < count; ++i)
    patterns[i] = (uint64_t)dtypeConvert(patterns[i], from, to, overflow).bits;
}
