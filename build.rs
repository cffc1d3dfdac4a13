//! Has the command export the C binding, which the libraries of `DynamicLoad` call.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flags: &[&str] = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux" | "freebsd") => &[
            "--export-dynamic-symbol=Ri*",
            "--export-dynamic-symbol=RI_*",
            "--export-dynamic-symbol=Tomales*",
        ],
        Ok("macos") => &["-export_dynamic"],
        _ => &[],
    };
    for flag in flags {
        println!("cargo::rustc-link-arg-bins=-Wl,{flag}");
    }
}
