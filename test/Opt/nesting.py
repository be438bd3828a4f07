"""A thousand levels work, in every pass, and more are refused with a location."""

# RUN: %python %s

import re
import subprocess

OPT = ["dtype-opt", "--allow-unregistered-dialect"]
TOO_DEEP = "the input is nested deeper than 1000 levels"


def accept(text, *flags):
    result = subprocess.run([*OPT, *flags], input=text, text=True, capture_output=True)
    assert result.returncode == 0, (text[:200], flags, result.stderr[:500])
    return result.stdout


def refuse(text, message=TOO_DEEP, place=r"\d+:\d+"):
    for tool in OPT, ["dtype-run", "-"]:
        result = subprocess.run(tool, input=text, text=True, capture_output=True)
        assert result.returncode == 1 and not result.stdout, (text[:200], result.returncode)
        assert re.match(f"<stdin>:{place}: error: .*{message}", result.stderr), result.stderr[:500]


def nest(opener, core, closer, count):
    return opener * count + core + closer * count


def chain(sigil, first, step, count):
    lines = [f"{sigil}a{i + 1} = {step.replace('@', f'{sigil}a{i}')}\n" for i in range(count)]
    return f"{sigil}a0 = {first}\n" + "".join(lines)


def use(attribute):
    return f'"a.b"() {{c = {attribute}}} : () -> ()'


# Each gives a text with `n` levels.
for build in [
    lambda n: use(nest("tuple<", "f64", ">", n - 1)),
    lambda n: use(nest("[", "-1", "]", n - 1)),
    lambda n: use(nest("{a = ", "1", "}", n - 1)),
    lambda n: use(nest("() -> (", "f64", ")", n - 1)),
    lambda n: use(f"affine_map<(d) -> ({nest('(', 'd', ')', n - 3)})>"),
    lambda n: nest("module {\n", "", "}\n", n),
    lambda n: nest('"a.b"() ({\n', "", "}) : () -> ()\n", n),
    lambda n: chain("!", "f64", "tuple<@>", n - 1) + use(f"!a{n - 1}"),
    lambda n: chain("!", "f64", "()\n -> (@)", n),
    lambda n: chain("#", "1 : i8", "[@]", n),
    lambda n: chain("#", "loc(unknown)", 'loc(callsite("f" at @))', n),
]:
    accept(build(1000), "--dtype-change-type=from=f64 to=f32", "--dtype-promote")
    refuse(build(1001))
refuse("!t = " + nest("tuple<", "f64", ">", 100000), place="1:6011")

# An affine expression is a tree as deep as it is long.
for term in " + s floordiv 3", "-d", " mod s":
    accept(use(f"affine_map<(d)[s] -> (d{term * 2000})>"))
    refuse(use(f"affine_map<(d)[s] -> (d{term * 100000})>"), "ten operators")
refuse(use(f"affine_map<(d) -> ({'-' * 100000}d)>"), "ten operators")
refuse(use(f"affine_map<(d)[s] -> ({nest('(', 'd', ' mod s' * 500 + ')', 500)})>"))
refuse(chain("!", "f64", "tuple<@, @>", 60), "stand for more than 16 MiB")

# None of this is depth.
accept("// " + "([{<" * 2000 + "\n" + use('"\\"' + "([{<" * 2000 + '"'))
accept(use(f"affine_set<(d) : ({', '.join(['d >= 0', 'd - 9 <= 0'] * 2000)})>"))
accept(use(f"dense<[{', '.join(['-1.0e-3'] * 20000)}]> : tensor<20000xf32>"))
accept(chain("!", "f64", "@", 5000) + "!b- = f64\n" + use(f"[{'tuple<!b->, ' * 2000} 0]"))
accept(
    "module { module { // expected-error {{}}\n// -----\n" * 501,
    "--split-input-file",
    "--verify-diagnostics",
    "--mlir-disable-threading",
)
# Nor does any of this end a level.
refuse(use(nest('[ // ]\n "]", ', "1", "]", 1000)))
refuse(use(nest("tuple<() -> ", "f64", ">", 1000)))

# The function and the types of the innermost ops are two levels.
BODY = """%y = dtype.add %x, %i : (f64, i8) -> !dtype.scalar<f64>
          %z = dtype.cast %y : !dtype.scalar<f64> to f64
          memref.store %z, %m[] : memref<f64>\n"""
DEEP = f"""func.func @f(%c: i1, %x: f64, %i: i8, %m: memref<f64>) {{
             {nest("scf.if %c {", BODY, "}", 998)}
             return
           }}"""
lowered = accept(
    DEEP,
    "--dtype-promote",
    "--dtype-change-type=from=f64 to=bf16",
    "--dtype-vectorize-matrix-conversions",
    "--dtype-lower-to-std",
    "--dtype-expand-floats",
    "--dtype-lower-to-llvm",
)
assert "llvm.store" in lowered and "f64" not in lowered
ran = subprocess.run(
    ["dtype-run", "-", "true", "1.5", "2", "0"], input=DEEP, text=True, capture_output=True
)
assert ran.stdout.split()[-1] == "3.5", ran
