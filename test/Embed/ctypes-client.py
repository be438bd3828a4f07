"""A client with nothing but ctypes and libdtype.so changes a precision and runs the result."""

# RUN: %preload %python %s %build/lib/libdtype.so

import struct
import sys
from ctypes import CDLL, Structure, byref, c_bool, c_char_p, c_float, c_int, c_int8, c_size_t
from ctypes import c_ssize_t, c_void_p

library = CDLL(sys.argv[1])


class Handle(c_void_p):
    """As a subclass it is not turned into an int."""


class StringRef(Structure):
    _fields_ = [("data", c_char_p), ("length", c_size_t)]


class Version(Structure):
    _fields_ = [(name, c_int) for name in ("major", "minor", "patch", "format")]


def call(name, *arguments, result=Handle):
    function = getattr(library, name)
    function.restype = result
    return function(*(StringRef(a, len(a)) if isinstance(a, bytes) else a for a in arguments))


version = call("dtypeGetVersion", result=Version)
spelled = f"{version.major}.{version.minor}.{version.patch}".encode()
assert call("dtypeGetVersionString", result=c_char_p) == spelled and version.format == 1

registry = call("mlirDialectRegistryCreate")
call("mlirRegisterAllDialects", registry)
call("mlirDialectHandleInsertDialect", call("mlirGetDialectHandle__dtype__"), registry)
context = call("mlirContextCreateWithRegistry", registry, c_bool(False))
PROGRAM = b"""
func.func @third(%x: f64) -> f64 {
  %three = dtype.constant 3 : !dtype.scalar<u8>
  %y = dtype.div %x, %three : (f64, !dtype.scalar<u8>) -> f64
  return %y : f64
}"""
module = call("dtypeModuleCreateParse", context, PROGRAM, b"third.mlir")

call("mlirRegisterDtypePasses")
call("mlirRegisterDtypePasses")
manager = call("mlirPassManagerCreate", context)
passes = call("mlirPassManagerGetAsOpPassManager", manager)
PIPELINE = b"dtype-change-type{from=f64 to=f32}"
assert call("mlirOpPassManagerAddPipeline", passes, PIPELINE, None, None, result=c_int8)
top = call("mlirModuleGetOperation", module)
assert call("mlirPassManagerRunOnOp", manager, top, result=c_int8)

function = call("dtypeEngineLookup", call("dtypeEngineCreate", module, None, None), b"third")
f32 = call("dtypeKindParse", c_char_p(b"f32"), c_size_t(3), result=c_int)
x, y, one = c_float(1), Handle(), c_ssize_t(1)
argument = call("dtypeTensorCreateFromData", f32, 0, None, None, byref(x), None, None)
assert call("dtypeFunctionInvoke", function, one, byref(argument), one, byref(y), result=c_int8)
assert call("dtypeTensorGetKind", y, result=c_int) == f32
assert bytes(c_float.from_address(call("dtypeTensorGetData", y).value)) == struct.pack("f", 1 / 3)
