fn main() {
    napi_build::setup();
    // Only window capture needs this library, and without it the addon must still load.
    if std::env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|toolchain| toolchain == "msvc") {
        println!("cargo::rustc-link-arg=/DELAYLOAD:coremessaging.dll");
        println!("cargo::rustc-link-lib=delayimp");
    }
}
