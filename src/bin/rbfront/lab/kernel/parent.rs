//! Ends the kernel when the Jupyter that started it has gone without a word.

use std::os::unix::process::parent_id;
use std::path::Path;
use std::time::Duration;

/// Jupyter leaves `JPY_PARENT_PID` out for a kernel that is to outlive it.
pub fn exit_with_jupyter() {
    let Some(jupyter) = std::env::var("JPY_PARENT_PID").ok().and_then(|id| id.parse::<u32>().ok()) else { return };
    let is_child = parent_id() == jupyter;
    let is_alive =
        move || if is_child { parent_id() == jupyter } else { Path::new(&format!("/proc/{jupyter}")).exists() };
    // Behind a wrapper, such as a container, Jupyter may be out of sight from the start.
    if is_alive() {
        std::thread::spawn(move || {
            while is_alive() {
                std::thread::sleep(Duration::from_millis(250));
            }
            std::process::exit(1);
        });
    }
}
