//! Chrome's sandbox on Linux: when it is off, and what to do when it cannot start.

use std::{fs, path::Path};

use clickcast_model::{Error, settings::LaunchSettings};

/// What Chrome prints when it may not make a user namespace.
const FAILURES: [&str; 3] = ["No usable sandbox", "Failed to move to new namespace", "SUID sandbox helper"];
const LAST_RESORT: &str =
    "For pages that you trust, --no-sandbox or `clickcast config set sandbox false` turns it off.";

/// Chrome refuses to start as root with its sandbox on.
pub fn is_off(settings: &LaunchSettings) -> bool {
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        return true;
    }
    settings.no_sandbox
}

pub fn has_failed(error: &Error) -> bool {
    FAILURES.iter().any(|sign| error.message.contains(sign))
}

#[derive(Debug, Clone, Copy)]
enum Obstacle {
    Container,
    /// Ubuntu 23.10 and later allow user namespaces only to programs with an AppArmor profile.
    AppArmor,
    Kernel,
}

fn obstacle() -> Obstacle {
    let restricts = fs::read_to_string("/proc/sys/kernel/apparmor_restrict_unprivileged_userns");
    match () {
        () if ["/.dockerenv", "/run/.containerenv"].iter().any(|file| Path::new(file).exists()) => Obstacle::Container,
        () if restricts.is_ok_and(|value| value.trim() == "1") => Obstacle::AppArmor,
        () => Obstacle::Kernel,
    }
}

fn remedy(obstacle: Obstacle, program: &Path) -> String {
    const PROFILE: &str = "/etc/apparmor.d/clickcast-browser";
    match obstacle {
        Obstacle::Container => "Start the container with a seccomp profile that allows user namespaces, or with \
            --security-opt seccomp=unconfined."
            .into(),
        Obstacle::AppArmor => format!(
            "Install Google's own Chrome package, which AppArmor allows. Or allow this browser: as root, put\n  \
             abi <abi/4.0>, profile clickcast-browser {program:?} flags=(unconfined) {{ userns, }}\n\
             into {PROFILE}, and run `apparmor_parser -r {PROFILE}`."
        ),
        Obstacle::Kernel => "Allow user namespaces: as root, set the sysctl user.max_user_namespaces above 0, and \
            kernel.unprivileged_userns_clone to 1 if it exists."
            .into(),
    }
}

/// The failure, with the remedy for this machine.
pub fn explain(error: &Error, program: &Path) -> Error {
    let message = format!("{} would not start, since this system does not allow its sandbox", program.display());
    Error::new(error.code, message).hint(format!("{}\n{LAST_RESORT}", remedy(obstacle(), program)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_names_the_program_in_quotes() {
        let remedy = remedy(Obstacle::AppArmor, Path::new("/home/a b/chrome"));
        assert!(remedy.contains(r#"profile clickcast-browser "/home/a b/chrome" flags=(unconfined) { userns, }"#));
    }
}
