//! Each kernel's arithmetic.

use nix::sys::resource::{Resource, getrlimit};
use nix::unistd::{SysconfVar, sysconf};

const POINTER: u64 = size_of::<usize>() as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kernel {
    Linux,
    MacOs,
    FreeBsd,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    kernel: Kernel,
    /// Room for arguments and environment together.
    pub total: u64,
    /// The longest single string, without its NUL.
    pub string: u64,
}

/// What one command line takes of `Limits::total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Usage {
    pub program: u64,
    pub interpreter: u64,
    pub arguments: u64,
    pub environment: u64,
    pub pointers: u64,
}

impl Usage {
    pub fn total(&self) -> u64 {
        let parts =
            [self.program, self.interpreter, self.arguments, self.environment, self.pointers];
        parts.into_iter().fold(0, u64::saturating_add)
    }
}

impl Limits {
    pub fn current() -> Self {
        let setting =
            |name, usual| sysconf(name).ok().flatten().map_or(usual, |value| value as u64);
        if cfg!(target_os = "linux") {
            let stack = getrlimit(Resource::RLIMIT_STACK).map_or(0, |(soft, _)| soft as _);
            Self::linux(stack, setting(SysconfVar::PAGE_SIZE, 4096))
        } else {
            let kernel = if cfg!(target_os = "freebsd") { Kernel::FreeBsd } else { Kernel::MacOs };
            Self::without_string_cap(kernel, setting(SysconfVar::ARG_MAX, 256 << 10))
        }
    }

    pub fn linux(stack: u64, page: u64) -> Self {
        let total = (stack / 4).clamp(128 << 10, 6 << 20);
        Self { kernel: Kernel::Linux, total, string: 32 * page - 1 }
    }

    fn without_string_cap(kernel: Kernel, total: u64) -> Self {
        Self { kernel, total, string: total }
    }

    /// `path` and `script` are the bytes of the program's path and of its `#!` lines.
    pub fn usage(
        &self,
        path: u64,
        script: u64,
        arguments: impl IntoIterator<Item = u64>,
        environment: impl IntoIterator<Item = u64>,
    ) -> Usage {
        let (argc, arguments) = strings(arguments);
        let (envc, environment) = strings(environment);
        let (program, pointers) = match self.kernel {
            Kernel::Linux => (path, POINTER * (argc + envc)),
            // Both lists end in a null pointer, and the strings are padded to a whole word.
            Kernel::MacOs => {
                let text = arguments.wrapping_add(environment).wrapping_add(script);
                (0, POINTER * (argc + envc + 2) + text.wrapping_neg() % POINTER)
            }
            Kernel::FreeBsd => (0, 0),
        };
        Usage { program, interpreter: script, arguments, environment, pointers }
    }
}

/// How many strings there are, and their bytes with a NUL each.
fn strings(lengths: impl IntoIterator<Item = u64>) -> (u64, u64) {
    lengths.into_iter().fold((0, 0), |(count, bytes): (u64, u64), length| {
        (count + 1, bytes.saturating_add(length).saturating_add(1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total(limits: Limits) -> u64 {
        // /bin/true, started as `true abc` with A=1.
        limits.usage(10, 0, [4, 3], [3]).total()
    }

    #[test]
    fn linux_takes_a_quarter_of_the_stack_within_bounds() {
        assert_eq!(Limits::linux(8 << 20, 4096).total, 2_097_152);
        assert_eq!(Limits::linux(256 << 10, 4096).total, 131_072);
        assert_eq!(Limits::linux(u64::MAX, 4096).total, 6_291_456);
    }

    #[test]
    fn linux_caps_a_string_at_32_pages() {
        assert_eq!(Limits::linux(8 << 20, 4096).string, 131_071);
        assert_eq!(Limits::linux(8 << 20, 65536).string, 2_097_151);
    }

    #[test]
    fn linux_charges_path_strings_and_pointers() {
        assert_eq!(total(Limits::linux(8 << 20, 4096)), 10 + 13 + 24);
    }

    #[test]
    fn macos_charges_two_null_pointers_and_padding_but_no_path() {
        let limits = Limits::without_string_cap(Kernel::MacOs, 1 << 20);
        assert_eq!(total(limits), 13 + 3 + 40);
        assert_eq!(limits.usage(10, 0, [7], []).total(), 8 + 24);
        assert_eq!(limits.string, 1 << 20);
    }

    #[test]
    fn freebsd_charges_strings_only() {
        assert_eq!(total(Limits::without_string_cap(Kernel::FreeBsd, 524_288)), 13);
    }
}
