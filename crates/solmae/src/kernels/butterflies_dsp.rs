//! The layers of `butterflies` with Arm's DSP instructions. They are in assembly because they need
//! all 14 registers, and compiled code spills some to the stack. The firmware's `kernels` program
//! compares them with the portable layers.

use core::arch::naked_asm;

use super::butterflies::{ONE, Q_INVERSE, ROUNDING};
use crate::params::Q;

pub(super) fn forward_layers(poly: &mut [i16], twiddles: &[i16], blocks: usize) {
    run::<false>(poly, twiddles, blocks);
}

pub(super) fn inverse_layers(poly: &mut [i16], twiddles: &[i16], blocks: usize) {
    run::<true>(poly, twiddles, blocks);
}

#[inline(always)]
fn run<const INVERSE: bool>(poly: &mut [i16], twiddles: &[i16], blocks: usize) {
    let quarter = poly.len() / 4 / blocks;
    assert!(quarter > 0 && twiddles.len() / 4 >= blocks);
    // SAFETY: neither count is 0, and both slices are as long as `layers` needs.
    unsafe { layers::<INVERSE>(poly.as_mut_ptr(), 2 * quarter, twiddles.as_ptr(), blocks) }
}

/// Two layers of the transform. It updates 4 · `blocks` quarters of `poly`, and reads the first
/// 4 · `blocks` twiddles.
///
/// r0 runs through a block's first quarter, which ends at r2, and r1 is a quarter's length. The
/// four coefficients are in r4 to r7, and the twiddles at k, 2k and 2k + 1 in r8 to r10. The stack
/// holds `twiddles`, the next k, and the k at which to stop.
#[unsafe(naked)]
unsafe extern "C" fn layers<const INVERSE: bool>(
    poly: *mut i16,
    quarter_bytes: usize,
    twiddles: *const i16,
    blocks: usize,
) {
    naked_asm!(
        r"
        .macro constant register, value
          movw \register, #((\value) & 0xffff)
          movt \register, #(((\value) >> 16) & 0xffff)
        .endm

        // Leaves the product in the high half of r3.
        .macro times x, w
          mul r3, \x, \w
          smlatb r3, r3, r11, r12
        .endm

        .macro centre x
          times \x, lr
          asrs \x, r3, #16
        .endm

        .macro butterfly x, y, w
          times \y, \w
          sub \y, \x, r3, asr #16
          add \x, \x, r3, asr #16
        .endm

        .macro inverse_butterfly x, y, w
          subs r3, \y, \x
          add \x, \y
          times r3, \w
          asrs \y, r3, #16
        .endm

        push {{r4-r11, lr}}
        lsls r4, r3, #1
        .if {inverse}
          subs r5, r3, #1
          subs r3, r4, #1
          push {{r2, r3, r5}}
        .else
          push {{r2, r3, r4}}
        .endif
        movw r11, #{q}
        movw r12, #{rounding}
        constant lr, {one}

        2:
        ldrd r2, r3, [sp]
        ldrsh r8, [r2, r3, lsl #1]
        add r2, r2, r3, lsl #2
        ldrsh r9, [r2]
        ldrsh r10, [r2, #2]
        constant r2, {q_inverse}
        mul r8, r8, r2
        mul r9, r9, r2
        mul r10, r10, r2
        adds r2, r0, r1

        3:
        adds r3, r0, r1
        ldrsh r4, [r0]
        ldrsh r5, [r0, r1]
        ldrsh r6, [r0, r1, lsl #1]
        ldrsh r7, [r3, r1, lsl #1]
        .if {inverse}
          inverse_butterfly r4, r5, r10
          inverse_butterfly r6, r7, r9
          inverse_butterfly r4, r6, r8
          inverse_butterfly r5, r7, r8
          centre r4
          centre r5
        .else
          centre r4
          butterfly r4, r6, r8
          butterfly r5, r7, r8
          butterfly r4, r5, r9
          butterfly r6, r7, r10
        .endif
        adds r3, r0, r1
        strh r7, [r3, r1, lsl #1]
        strh r6, [r0, r1, lsl #1]
        strh r5, [r3]
        strh r4, [r0], #2
        cmp r0, r2
        bne 3b

        add r0, r1
        add r0, r0, r1, lsl #1
        ldrd r2, r3, [sp, #4]
        .if {inverse}
          subs r2, #1
        .else
          adds r2, #1
        .endif
        str r2, [sp, #4]
        cmp r2, r3
        bne 2b

        add sp, #12
        pop {{r4-r11, pc}}

        .irp name, constant, times, centre, butterfly, inverse_butterfly
          .purgem \name
        .endr
        ",
        inverse = const INVERSE as u32,
        q = const Q,
        rounding = const ROUNDING,
        one = const ONE,
        q_inverse = const Q_INVERSE,
    )
}
