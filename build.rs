//! Links `ctxpipe` and `ctx-launch` at a fixed address on Linux, as the packages' programs are.
//! Otherwise the loader would patch their pointers at each start. A heavy tool has some 60,000, which
//! takes half a millisecond.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    // A static build chooses for itself, with flags that this one would contradict.
    if target("OS") == "linux"
        && target("ENV") == "gnu"
        && !target("FEATURE").contains("crt-static")
    {
        println!("cargo::rustc-link-arg-bin=ctxpipe=-no-pie");
        println!("cargo::rustc-link-arg-bin=ctx-launch=-no-pie");
    }
}
