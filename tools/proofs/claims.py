"""Every claim, the code that it is about, and the planted faults that must break its proof."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import field
import hashes
import llvm
import transforms
import wave_law
from builds import cortex_m4, wave_tables, x86
from transforms import BELOW_10_Q, within

Attempt = Callable[[], str | None]
Prove = Callable[..., str | None]

# Each turns one subtraction of vectors into an addition.
LAST_MINUS = {r"= sub (?:nsw )?(<\d+ x i(?:16|32)>)": r"= add \1"}
FIRST_MINUS = {r"(?s)\A(.*?)= sub (?:nsw )?(<\d+ x i32>)": r"\1= add \2"}


@dataclass(frozen=True)
class Claim:
    name: str
    proof: Attempt
    faults: dict[str, Attempt]
    is_slow: bool = False


def on_device(
    name: str, prove: Prove, symbol: str, edits: dict[str, str], *, is_slow: bool = False
) -> Claim:
    """Each edit changes one instruction of `symbol`."""
    library = cortex_m4()
    faults: dict[str, Attempt] = {
        f"{old} → {new}": partial(prove, library.with_fault(symbol, old, new))
        for old, new in edits.items()
    }
    return Claim(f"cortex-m4 {name}", partial(prove, library), faults, is_slow)


def on_host(
    name: str,
    prove: Prove,
    module: llvm.Module,
    function: llvm.Function,
    edits: dict[str, str],
    **too_wide: object,
) -> Claim:
    """Each edit changes one instruction of `function`. `too_wide` gives inputs that overflow."""
    faults: dict[str, Attempt] = {
        f"{old} → {new}": partial(prove, module.with_fault(function, old, new))
        for old, new in edits.items()
    }
    if too_wide:
        faults["wider inputs"] = partial(prove, module, **too_wide)
    return Claim(f"x86-64 {name}", partial(prove, module), faults)


def device_hashes() -> Iterator[Claim]:
    edits = {"ror #18": "ror #19", "bic": "and"}
    yield on_device("keccak round", hashes.prove_keccak_round, hashes.ROUND, edits)
    prove = hashes.prove_keccak_permutation
    yield on_device("keccak permutation", prove, hashes.PERMUTE, {"#192": "#176"})
    yield on_device("sha-256", hashes.prove_sha256, hashes.COMPRESS, {"ror #20": "ror #21"})


def device_field() -> Iterator[Claim]:
    # Each of these drops the last carry.
    for name, edits in [
        ("sum", {"umaal": "umull"}),
        ("difference", {"adc": "add"}),
        ("product", {"umaal": "umull"}),
    ]:
        prove = partial(field.prove_operation, name=name)
        yield on_device(f"ed25519 {name}", prove, f"narrow::{name}", edits)
    yield on_device("ed25519 residue", field.prove_residue, "narrow::residue", {"#19": "#18"})


def device_transforms() -> Iterator[Claim]:
    for kernel, prove in [
        ("ntt", transforms.prove_ml_dsa_ntt),
        ("inverse_ntt", transforms.prove_ml_dsa_inverse),
    ]:
        symbol = f"ml_dsa::kernels::{kernel}::fall_back"
        yield on_device(f"ml-dsa {kernel}", partial(prove, backend=""), symbol, {"mla": "mls"})
    for degree in 512, 1024:
        product = partial(transforms.prove_solmae, backend="", degree=degree)
        # The fault adds too little before the last shift of a product, so that some are 1 too low.
        name, edits = f"solmae-{degree} product", {"#38912": "#4096"}
        yield on_device(name, product, "layers::<false>", edits, is_slow=degree > 512)


def host_field() -> Iterator[Claim]:
    module = x86("ed25519")
    # The first two drop the second wrap, which random operands never need.
    for name, edits in [
        ("sum", {"i64 38,": "i64 0,"}),
        ("difference", {"i64 -38,": "i64 0,"}),
        ("product", {r"\b19\b": "18"}),
    ]:
        prove, function = (
            partial(field.prove_operation, name=name),
            module.function(f"probes::{name}"),
        )
        yield on_host(f"ed25519 {name}", prove, module, function, edits)
    function = module.function("probes::residue")
    yield on_host("ed25519 residue", field.prove_residue, module, function, {r"\b19\b": "18"})
    wider_mask = {str(2**51 - 1): str(2**53 - 1)}
    # This changes the kernel's first carry, since its last ones feed no product.
    huge_carry = {r"(?s)\A(.*?= lshr <\d x i64> [^\n]*i64) 51\)": r"\1 3)"}
    for backend in "avx2", "avx512":
        claim = partial(on_kernel, "ed25519", backend)
        yield claim("products", field.prove_lane_products, wider_mask, bound=1 << 63)
        yield claim("step", field.prove_lane_steps, huge_carry, bound=1 << 63)
        yield replace(claim("sum", field.prove_lane_sum, huge_carry), is_slow=True)


def on_kernel(
    crate: str, backend: str, kernel: str, prove: Prove, edits: dict[str, str], **too_wide: object
) -> Claim:
    module, name, prove = x86(crate), f"{crate} {kernel} {backend}", partial(prove, backend=backend)
    return on_host(name, prove, module, module.kernel(kernel, backend), edits, **too_wide)


def host_ml_dsa(backend: str) -> Iterator[Claim]:
    claim = partial(on_kernel, "ml-dsa", backend)
    yield claim("ntt", transforms.prove_ml_dsa_ntt, LAST_MINUS)
    # This is 0.1% above q, and the least bound at which 256 slots can add up to 2^31.
    yield claim("inverse_ntt", transforms.prove_ml_dsa_inverse, LAST_MINUS, limits=within(1 << 23))
    yield claim("inner_product", transforms.prove_ml_dsa_inner_product, {}, limits=BELOW_10_Q)


def host_solmae(backend: str) -> Iterator[Claim]:
    # At degree 1024 the first layer reduces, so no input is too wide.
    for degree, too_wide in (512, {"hundredths": 260}), (1024, {}):
        prove = partial(transforms.prove_solmae, degree=degree)
        claim = on_kernel("solmae", backend, "multiply", prove, LAST_MINUS, **too_wide)
        is_slow = (degree, backend) != (512, "avx2")
        yield replace(claim, name=f"{claim.name} {degree}", is_slow=is_slow)


def host_tachyon(backend: str) -> Iterator[Claim]:
    module = x86("tachyon")
    layers = (
        module.kernel("transform", backend)
        if backend == "avx2"
        else module.function("portable::transform_at")
    )
    for name in transforms.TACHYON_SETS:
        prove: Prove = partial(transforms.prove_tachyon_transform, backend=backend, name=name)
        claim = partial(on_host, f"tachyon transform {backend}", prove, module, layers)
        # The two largest moduli are not lazy, and their layers come first in the code.
        is_lazy = name not in ("paper-192", "paper-256")
        transform = claim(LAST_MINUS, bound=2**31 - 1) if is_lazy else claim(FIRST_MINUS)
        prove = partial(transforms.prove_tachyon_multiply_add, name=name)
        for it in transform, on_kernel("tachyon", backend, "multiply_add", prove, LAST_MINUS):
            yield replace(it, name=f"{it.name} {name}", is_slow=name != "l1")


def wave_faults(name: str) -> dict[str, Attempt]:
    def nudged(chances: list[int]) -> list[int]:
        """The largest chance loses about 2^-41 of itself."""
        place = chances.index(max(chances))
        return [*chances[:place], chances[place] - (1 << 12), *chances[place + 1 :]]

    def v_step() -> str:
        tables = wave_tables(name)
        step = replace(tables.v_step, acceptance=nudged(tables.v_step.acceptance))
        return wave_law.prove_law(replace(tables, v_step=step))

    def u_step() -> str:
        tables = wave_tables(name)
        t, step = next(iter(tables.u_steps.items()))
        steps = tables.u_steps | {t: replace(step, acceptance=nudged(step.acceptance))}
        return wave_law.prove_law(replace(tables, u_steps=steps))

    def levelling() -> str:
        tables = wave_tables(name)
        return wave_law.prove_law(replace(tables, levelling=nudged(tables.levelling)))

    return {"one chance of rV": v_step, "one chance of rU": u_step, "one levelling coin": levelling}


def wave(level: str) -> Iterator[Claim]:
    name = f"wave-{level}"

    def law() -> str:
        return wave_law.prove_law(wave_tables(name))

    def redraws() -> str:
        return wave_law.prove_redraws(wave_tables(name))

    def narrow_window() -> str:
        tables = wave_tables(name)
        return wave_law.prove_redraws(replace(tables, window=tables.gap + 9))

    yield Claim(f"{name} law", law, wave_faults(name), is_slow=level != "128")
    faults: dict[str, Attempt] = {"a window of d + 9 rows": narrow_window}
    yield Claim(f"{name} redraws", redraws, faults, is_slow=level != "l1")


def all_claims() -> Iterator[Claim]:
    for group in device_hashes, device_field, device_transforms, host_field:
        yield from group()
    for scheme in host_ml_dsa, host_solmae, host_tachyon:
        yield from scheme("portable")
        yield from scheme("avx2")
    for level in "64", "80", "96", "128", "l1", "l3", "l5":
        yield from wave(level)
