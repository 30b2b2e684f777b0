//! Which vector instructions to use.

use core::fmt;

/// The instructions that compute worlds and constraints. All give the same bits, so this is only
/// about speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum InstructionSet {
    /// One node at a time, on any target.
    Scalar,
    /// Four at a time, on x86.
    Sse2,
    /// Eight at a time, on x86-64.
    Avx2,
    /// Four at a time, on 64-bit ARM.
    Neon,
    /// Four at a time, on WebAssembly.
    Simd128,
}

impl InstructionSet {
    /// Those that this processor has, the fastest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        [Self::Avx2, Self::Sse2, Self::Neon, Self::Simd128, Self::Scalar]
            .into_iter()
            .filter(|set| set.is_supported())
    }

    /// Whether this processor has it.
    pub fn is_supported(self) -> bool {
        match self {
            Self::Scalar => true,
            Self::Sse2 => cfg!(target_feature = "sse2"),
            #[cfg(all(target_arch = "x86_64", feature = "std"))]
            Self::Avx2 => {
                std::is_x86_feature_detected!("avx2")
                    && std::is_x86_feature_detected!("bmi1")
                    && std::is_x86_feature_detected!("popcnt")
            }
            #[cfg(not(all(target_arch = "x86_64", feature = "std")))]
            Self::Avx2 => cfg!(all(
                target_arch = "x86_64",
                target_feature = "avx2",
                target_feature = "bmi1",
                target_feature = "popcnt"
            )),
            Self::Neon => cfg!(all(target_arch = "aarch64", target_feature = "neon")),
            Self::Simd128 => cfg!(target_feature = "simd128"),
        }
    }

    /// Its usual name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Neon => "neon",
            Self::Simd128 => "simd128",
        }
    }
}

/// The fastest that this processor has.
impl Default for InstructionSet {
    fn default() -> Self {
        Self::supported().next().unwrap_or(Self::Scalar)
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
