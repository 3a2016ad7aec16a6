"""PTX as C, instruction for instruction, for the part of PTX that teem's kernels use. The rest is refused."""

import re

COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
COMPARISONS |= {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
OPPOSITES = {"equ": "a < b || a > b", "neu": "a == b", "ltu": "a >= b", "leu": "a > b", "gtu": "a <= b"}
OPPOSITES |= {"geu": "a < b", "nan": "a == a && b == b", "num": "a != a || b != b"}
ROUNDINGS = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
FLOAT_FORMULAS = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "div": "a / b",
    "fma": "fma?(a, b, c)",
    "neg": "-a",
    "abs": "fabs?(a)",
    "min": "fmin?(a, b)",
    "max": "fmax?(a, b)",
    "sqrt": "sqrt?(a)",
    "rsqrt": "1 / sqrt?(a)",
    "rcp": "1 / a",
    "ex2": "exp2?(a)",
    "lg2": "log2?(a)",
    "copysign": "copysign?(b, a)",
}
WHOLE_FORMULAS = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "mad": "a * b + c",
    "div": "b ? a / b : -1",
    "rem": "b ? a % b : a",
    "neg": "-a",
    "abs": "a < 0 ? -a : a",
    "min": "a < b ? a : b",
    "max": "a > b ? a : b",
    "and": "a & b",
    "or": "a | b",
    "xor": "a ^ b",
    "not": "~a",
    "shl": "(uint32_t)b < WIDTH ? (uint64_t)a << (uint32_t)b : 0",
    "shr": "(uint32_t)b < WIDTH ? a >> (uint32_t)b : a < 0 ? -1 : 0",
    "clz": "a ? __builtin_clzll(a) - (64 - WIDTH) : WIDTH",
    "popc": "__builtin_popcountll(a)",
    "brev": "reversed(a, WIDTH)",
    "bfi": "b & ~(low_bits(d & 255) << (c & 255)) | (a & low_bits(d & 255)) << (c & 255)",
}


def c_of(ptx):
    ptx = re.sub(r"//.*", "", ptx).replace("$", "S")
    entry, parameters, body = re.search(r"\.entry (\w+)\((.*?)\)\s*\{(.*?)\n\}", ptx, re.DOTALL).groups()
    assert parameters.count(".param") == parameters.count(".param .u64"), "the launcher passes 64-bit words"
    lines = ['#include "ptx.h"', f'const char entry[] = "{entry}";']
    for name, size, values in re.findall(r"(?m)^\.(?:const|global) .*\.b8\s+(\w+)\[(\d+)\](.*);", ptx):
        lines.append(f"static _Alignas(16) const uint8_t {name}[{size}]{values};")
    registers = sorted(set(re.findall(r"%(\w+)\b(?![.<])", body)))
    lines.append("void kernel(void **parameters, const Thread *thread) {")
    lines.append(f"uint64_t carry, {', '.join(f'r_{name}' for name in registers)};")
    # A block of its own holds a call, or names a register or two.
    body = re.sub(r"\{[^{}]*\bcall\b[^{}]*\}", "call;", body)
    body = re.sub(r"(?m)^\s*[{}]\s*$", "", body)
    for label, statement in re.findall(r"(\w+):|\s*([^;:]+);", body):
        lines.append(f"{label}:;" if label else _statement(statement.strip()))
    return "\n".join([*lines, "}"])


def _statement(text):
    if local := re.fullmatch(r"\.local .*\s(\w+\[\d+\])", text):
        return f"_Alignas(16) uint8_t {local[1]};"
    if text.startswith("."):
        return ""
    negation, guard, operation, rest = re.fullmatch(
        r"(?:@(!?)%(\w+)\s+)?(\S+)\s*(.*)", text, re.DOTALL
    ).groups()
    code = _instruction(operation.split("."), re.findall(r"\{.*?\}|[^,\s]+", rest))
    return f"if ({negation}r_{guard}) {{ {code} }}" if guard else f"{{ {code} }}"


def _c_type(kind):
    if kind == "pred":
        return "_Bool"
    return {"f32": "float", "f64": "double"}.get(kind) or f"{'' if kind[0] == 's' else 'u'}int{kind[1:]}_t"


def _bits(operand):
    if special := re.fullmatch(r"%(\w+)\.x", operand):
        return f"thread->{special[1]}"
    if operand.startswith("%"):
        return f"r_{operand[1:]}"
    if operand[:2] in ("0f", "0d"):
        return f"0x{operand[2:]}ull"
    if re.match(r"-?\d", operand):
        return f"({operand.rstrip('U')}ull)"
    return f"(OWN_MEMORY + (uint64_t){operand})"


def _read(operand, kind):
    return f"F{kind[1:]}({_bits(operand)})" if kind[0] == "f" else f"({_c_type(kind)}){_bits(operand)}"


def _write(operand, kind, value):
    stored = f"BITS{kind[1:]}({value})" if kind[0] == "f" else f"({_c_type(kind)})({value})"
    return f"{_bits(operand)} = {stored};"


def _parts(operand):
    return re.findall(r"[^{},\s]+", operand)


def _place(operand, modifiers, kind, count=1):
    base, _, offset = operand[1:-1].partition("+")
    size = count * int(kind[1:]) // 8
    return f"(({_c_type(kind)} *)at({_bits(base)} + {offset or 0}, {size}, {int('global' in modifiers)}))"


def _instruction(parts, operands):
    name, modifiers, kind = parts[0], parts[1:-1], parts[-1]
    if name == "ret":
        return "return;"
    if name == "bra":
        return f"goto {operands[0]};"
    if name in ("call", "trap"):
        return f'fail("{name}", 0);'
    if name in ("ld", "st", "atom", "red"):
        return _access(name, modifiers, kind, operands)
    target, *sources = operands
    if name == "mov" and "{" in target + sources[0]:
        return _packing(target, sources[0], int(kind[1:]))
    if name in ("mov", "cvta"):
        return _write(target, kind, _read(sources[0], kind))
    if name == "selp":
        return f"{_bits(target)} = {_bits(sources[2])} ? {_bits(sources[0])} : {_bits(sources[1])};"
    if name == "cvt":
        return _conversion(target, modifiers[-1], _read(sources[0], kind), kind, modifiers[:-1])
    inputs = zip("abcd", sources, strict=False)
    known = "".join(f"{_c_type(kind)} {letter} = {_read(source, kind)}; " for letter, source in inputs)
    return known + _arithmetic(name, modifiers, kind, target, sources)


def _access(name, modifiers, kind, operands):
    if "param" in modifiers:
        index = re.fullmatch(r"\[\w+_param_(\d+)\]", operands[1])[1]
        return _write(operands[0], kind, f"*({_c_type(kind)} *)parameters[{index}]")
    if name in ("ld", "st"):
        values, address = operands if name == "ld" else operands[::-1]
        values = list(enumerate(_parts(values)))
        start = f"{_c_type(kind)} *place = {_place(address, modifiers, kind, len(values))}; "
        if name == "ld":
            return start + " ".join(_write(each, kind, f"place[{index}]") for index, each in values)
        return start + " ".join(f"place[{index}] = {_read(each, kind)};" for index, each in values)
    assert kind[0] != "f", "the order of atomic operations on floats would show in the result"
    address, *values = operands[name == "atom" :]
    function = {"add": "__sync_fetch_and_add", "cas": "__sync_val_compare_and_swap", "min": "atomic_min"}
    arguments = ", ".join([_place(address, modifiers, kind), *(_read(each, kind) for each in values)])
    call = f"{function[modifiers[-1]]}({arguments})"
    return _write(operands[0], kind, call) if name == "atom" else f"{call};"


def _packing(target, source, width):
    parts = _parts(target if "{" in target else source)
    step = width // len(parts)
    if "{" in target:
        named = [(index, part) for index, part in enumerate(parts) if part.startswith("%")]
        return " ".join(
            _write(part, f"u{step}", f"{_bits(source)} >> {index * step}") for index, part in named
        )
    shifted = (f"(uint64_t){_read(part, f'u{step}')} << {index * step}" for index, part in enumerate(parts))
    return f"{_bits(target)} = {' | '.join(shifted)};"


def _conversion(target, to, value, source, modifiers):
    assert set(modifiers) <= {"rn", "sat", "ftz", *ROUNDINGS}, modifiers
    for modifier in modifiers:
        value = f"{ROUNDINGS[modifier]}({value})" if modifier in ROUNDINGS else value
        value = f"fmin(fmax({value}, 0), 1)" if modifier == "sat" else value
    if source[0] == "f" and to[0] != "f":
        limits = f"INT{to[1:]}_MIN, INT{to[1:]}_MAX" if to[0] == "s" else f"0, UINT{to[1:]}_MAX"
        value = f"WHOLE({_c_type(to)}, {value}, {limits})"
    return _write(target, to, value)


def _arithmetic(name, modifiers, kind, target, sources):
    if name == "setp":
        (test,) = modifiers
        if test in OPPOSITES:
            return _write(target, "pred", f"!({OPPOSITES[test]})")
        return _write(target, "pred", "a < b || a > b" if test == "ne" else f"a {COMPARISONS[test]} b")
    if kind == "pred":
        return _write(target, kind, "!a" if name == "not" else WHOLE_FORMULAS[name])
    if kind[0] == "f":
        assert set(modifiers) <= {"rn", "approx", "full", "ftz"}, (name, modifiers)
        return _write(target, kind, FLOAT_FORMULAS[name].replace("?", "f" * (kind == "f32")))
    width = int(kind[1:])
    if (name, modifiers, kind) == ("mad", ["lo", "cc"], "u32"):
        return f"carry = ((uint64_t)(uint32_t)(a * b) + c) >> 32; {_write(target, kind, 'a * b + c')}"
    if (name, modifiers, kind) == ("madc", ["hi"], "u32"):
        return _write(target, kind, "((uint64_t)a * b >> 32) + c + carry")
    if modifiers == ["hi"] and name == "mul":
        return _write(target, kind, f"({'' if kind[0] == 's' else 'unsigned '}__int128)a * b >> {width}")
    if modifiers == ["wide"]:
        wide = f"{kind[0]}{2 * width}"
        added = f" + {_read(sources[2], wide)}" if name == "mad" else ""
        return _write(target, wide, f"({_c_type(wide)})a * b{added}")
    if name == "bfind" and modifiers == ["shiftamt"]:
        return _write(target, "u32", f"a ? __builtin_clzll(a) - {64 - width} : -1")
    if name == "bfe" and kind[0] == "u":
        return _write(target, kind, "a >> (b & 255) & low_bits(c & 255)")
    assert modifiers in ([], ["lo"]), (name, modifiers)
    return _write(target, kind, WHOLE_FORMULAS[name].replace("WIDTH", str(width)))
