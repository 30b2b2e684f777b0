//! Computing in the default floating-point mode, whatever the engine has set.
//!
//! Vector lanes compute their rare cases too and then discard them, which would set off an engine's
//! traps. The default mode also gives the same bits on every thread.
#![allow(unsafe_code)]

#[cfg(any(target_arch = "x86_64", all(target_arch = "x86", target_feature = "sse2")))]
mod register {
    pub const DEFAULT: u32 = 0x1f80;
    /// The lowest bits only record what has happened.
    pub const CONTROLS: u32 = 0xffc0;

    #[inline(always)]
    pub fn read() -> u32 {
        let mut bits = 0;
        // SAFETY: it stores four bytes to a local.
        unsafe {
            core::arch::asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags))
        };
        bits
    }

    pub fn write(bits: u32) {
        // SAFETY: the bits are the mode that Rust expects, or the one in which it was called.
        unsafe { core::arch::asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod register {
    pub const DEFAULT: u64 = 0;
    pub const CONTROLS: u64 = !0;

    #[inline(always)]
    pub fn read() -> u64 {
        let bits;
        // SAFETY: it only reads a register.
        unsafe {
            core::arch::asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags))
        };
        bits
    }

    pub fn write(bits: u64) {
        // SAFETY: the bits are the mode that Rust expects, or the one in which it was called.
        unsafe { core::arch::asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// Other targets have no traps, or no way to reach them.
#[cfg(not(any(
    target_arch = "x86_64",
    all(target_arch = "x86", target_feature = "sse2"),
    all(target_arch = "aarch64", target_feature = "neon")
)))]
mod register {
    pub const DEFAULT: u32 = 0;
    pub const CONTROLS: u32 = !0;

    pub fn read() -> u32 {
        DEFAULT
    }

    pub fn write(_: u32) {}
}

struct OnDrop<F: Fn()>(F);

impl<F: Fn()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// It takes a pointer to the function, so that no arithmetic is moved out of the call.
#[inline(always)]
pub(crate) fn in_default_float_mode<T>(function: fn(&mut T), argument: &mut T) {
    let bits = register::read();
    let _restore = (bits & register::CONTROLS != register::DEFAULT).then(|| {
        register::write(register::DEFAULT);
        OnDrop(move || register::write(bits))
    });
    function(argument);
}
