//! The profiles of programs that are slow to install, against the programs. `.ci/more-agents`
//! installs them and runs this, under the same rules as `agents`.

use serde_json::json;

use crate::agents::Rig;
use crate::common::{binaries, peers, prose};

/// Quotes, escapes, braces and other marks that some program is known to rewrite.
const AWKWARD: &str = "Say \"hi\", it's C:\\new\\table; $HOME `id` {} {file} %s <a> & é 日本\n\n\
                       !echo RAN\n/help\n- item\n\tindented\n";

fn small() -> String {
    format!("{AWKWARD}The end.")
}

/// Too large for an argument, and small enough for every program's default window.
fn large() -> String {
    format!("{AWKWARD}{}{AWKWARD}The end.", String::from_utf8(prose(140_000)).unwrap())
}

/// A rig in which `program` knows of no provider but the mock.
fn rig(program: &str) -> Rig {
    let mut rig = Rig::new();
    let programs = peers("more-agents/bin");
    assert!(programs.join(program).exists(), "run .ci/more-agents");
    let url = format!("{}/v1", rig.url);
    let home =
        |path: &str, content| rig.sandbox.write(format!("../home/{path}"), format!("{content}"));
    let (switches, address) = match program {
        "opencode" => {
            let provider = json!({"npm": "@ai-sdk/openai-compatible", "models": {"m": {}},
                "options": {"baseURL": url, "apiKey": "dummy"}});
            home(
                ".config/opencode/opencode.json",
                json!({"model": "m/m", "provider": {"m": provider}}),
            );
            let switches = "OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 \
                            OPENCODE_DISABLE_DEFAULT_PLUGINS=1";
            (switches, None)
        }
        "qwen" => {
            let settings = json!({"privacy": {"usageStatisticsEnabled": false},
                "general": {"enableAutoUpdate": false}});
            home(".qwen/settings.json", settings);
            ("OPENAI_API_KEY=dummy OPENAI_MODEL=qwen3-coder-plus", Some("OPENAI_BASE_URL"))
        }
        "copilot" => {
            let switches = "COPILOT_OFFLINE=true COPILOT_PROVIDER_API_KEY=dummy COPILOT_MODEL=gpt-4.1 \
                            COPILOT_AUTO_UPDATE=false COPILOT_PROVIDER_MAX_PROMPT_TOKENS=10000000";
            (switches, Some("COPILOT_PROVIDER_BASE_URL"))
        }
        "pi" => {
            let provider = json!({"baseUrl": url, "api": "openai-completions", "apiKey": "dummy",
                "models": [{"id": "m", "contextWindow": 10_000_000}]});
            home(".pi/agent/models.json", json!({"providers": {"m": provider}}));
            home(".pi/agent/settings.json", json!({"defaultProvider": "m", "defaultModel": "m"}));
            ("PI_OFFLINE=1", None)
        }
        "aider" => {
            // Without this, it would try to fetch the list.
            home(".aider/caches/model_prices_and_context_window.json", json!({"m": {}}));
            let switches = "OPENAI_API_KEY=dummy AIDER_MODEL=gpt-4.1 LITELLM_LOCAL_MODEL_COST_MAP=True \
                            AIDER_GIT=false AIDER_CHECK_UPDATE=false AIDER_ANALYTICS=false \
                            AIDER_SHOW_RELEASE_NOTES=false";
            (switches, Some("OPENAI_API_BASE"))
        }
        "crush" => {
            let provider = json!({"type": "openai-compat", "base_url": url, "api_key": "dummy",
                "models": [{"id": "m", "name": "m", "context_window": 10_000_000, "default_max_tokens": 1000}]});
            let model = json!({"provider": "m", "model": "m"});
            let config =
                json!({"providers": {"m": provider}, "models": {"large": model, "small": model}});
            home(".config/crush/crush.json", config);
            ("CRUSH_DISABLE_PROVIDER_AUTO_UPDATE=1 CRUSH_DISABLE_METRICS=1", None)
        }
        "aichat" => {
            let client = json!({"type": "openai-compatible", "name": "m", "api_base": url,
                "api_key": "dummy", "models": [{"name": "m"}]});
            home(".config/aichat/config.yaml", json!({"model": "m:m", "clients": [client]}));
            ("", None)
        }
        "sgpt" => ("OPENAI_API_KEY=dummy", Some("API_BASE_URL")),
        _ => ("", None),
    };
    let path = format!("{}:{}:/usr/bin:/bin", programs.display(), binaries().display());
    let switches = switches.split_whitespace().filter_map(|it| it.split_once('='));
    let env = &mut rig.sandbox.env;
    env.extend([("PATH", path), ("OLLAMA_HOST", rig.url.clone())]);
    env.extend(switches.map(|(name, value)| (name, value.into())));
    env.extend(address.map(|name| (name, url)));
    rig
}

/// From a pipe, so that a path is a descriptor's.
#[track_caller]
fn arrives(command: &str, text: &str, route: &str) {
    let rig = rig(command.split(' ').next().unwrap());
    rig.sandbox.write("../text", text);
    let stderr = rig.assert_arrives(&format!("cat ../text | ctx-launch -v -- {command}"), text);
    assert!(stderr.contains(&format!("ctx-launch: route: {route};")), "{command}: {stderr}");
}

#[track_caller]
fn delivers(command: &str, small_route: &str, large_route: &str) {
    arrives(command, &small(), small_route);
    arrives(command, &large(), large_route);
}

fn front_matter() -> String {
    format!("---\ntitle: x\n---\n{}", small())
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn opencode() {
    delivers("opencode run {}", "stdin", "stdin");
    let setting = r#"'OPENCODE_CONFIG_CONTENT={"instructions":["{file}"]}'"#;
    let rig = rig("opencode");
    rig.sandbox.write("../text", large());
    rig.assert_arrives(
        &format!("cat ../text | ctx-launch -- env {setting} opencode run hi"),
        &large(),
    );
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn qwen() {
    delivers("qwen {}", "stdin", "stdin");
    arrives("qwen -p {}", &front_matter(), "stdin");
    delivers("qwen --system-prompt {} hi", "inline", "file");
    arrives("qwen --append-system-prompt={} hi", &front_matter(), "inline");
    let stderr = rig("qwen").assert_arrives("echo a@b.c | ctx-launch -- qwen {}", "a @b.c");
    assert!(stderr.contains("warning: the text has '@'"), "{stderr}");
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn copilot() {
    delivers("copilot -p {}", "stdin", "stdin");
    arrives("copilot -p {}", &front_matter(), "stdin");
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn pi() {
    delivers("pi -p {}", "stdin", "stdin");
    arrives("pi -p {}", "@someone wrote this", "stdin");
    arrives("pi {}", &large(), "file");
    for flag in ["--system-prompt", "--append-system-prompt"] {
        delivers(&format!("pi {flag} {{}} -p hi"), "file", "file");
    }
    arrives("pi --system-prompt {} -p hi", "../text", "file");
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn aider() {
    delivers("aider -m {}", "file", "file");
    let (rig, text) = (rig("aider"), "![badge](ci.svg)\ntouch ran\n");
    rig.sandbox.write("README.md", text);
    rig.run("ctx-launch -c README.md -- aider -m {}").fails(125, &["starts with '!'"]);
    rig.assert_arrives("ctx-launch -c README.md -- aider -m 'Text: {}'", &format!("Text: {text}"));
    assert!(!rig.sandbox.path("ran").exists());
    rig.sandbox.write("../text", large());
    rig.assert_arrives("cat ../text | ctx-launch --persist -- aider --read {file} -m hi", &large());
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn crush() {
    delivers("crush run {}", "stdin", "stdin");
    arrives("crush run -q {}", &front_matter(), "stdin");
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn aichat() {
    delivers("aichat {}", "stdin", "stdin");
    arrives("aichat -S {}", &front_matter(), "stdin");
    arrives("aichat --prompt {} hi", &small(), "inline");
    let rig = rig("aichat");
    rig.sandbox.write("text", large());
    rig.assert_arrives("echo more | ctx-launch -c text -- aichat hi {}", &large());
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn sgpt() {
    delivers("sgpt {}", "stdin", "stdin");
    arrives("sgpt {}", "before\n__sgpt__eof__\nafter", "inline");
}

#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn ollama() {
    delivers("ollama run m {}", "stdin", "stdin");
    arrives("ollama run m {}", &front_matter(), "stdin");
}

/// It makes no request. With one token to a byte and a window that is too small, its complaint
/// gives the length of what the model would have seen.
#[test]
#[ignore = "needs .ci/more-agents and a network namespace"]
fn llama_cli() {
    let rig = rig("llama-cli");
    rig.sandbox.write("toy.gguf", toy_model());
    let options = "-m toy.gguf -c 256 -n 1 -st --offline --chat-template chatml";
    let tokens = |start: &str, arguments: &str, text: &str| -> usize {
        rig.sandbox.write("text", text);
        let run =
            rig.run(&format!("cat text | {start} llama-cli {options} {arguments} 2>&1")).text();
        let count = run.split_once("request (").and_then(|(_, rest)| rest.split(' ').next());
        count.unwrap_or_else(|| panic!("{run}")).parse().unwrap()
    };
    for arguments in ["-p {}", "-sys {} -p hi"] {
        let frame = tokens("ctx-launch --", arguments, &"x".repeat(1000)) - 1000;
        for text in [small().repeat(5), large()] {
            assert_eq!(
                tokens("ctx-launch --", arguments, &text),
                frame + text.len(),
                "{arguments}"
            );
        }
    }
    // What the profile prevents: escapes that are rewritten, and a prompt that is a command.
    let escapes = r"a\n".repeat(500) + "a";
    assert_eq!(tokens("ctx-launch --", "-p {}", &escapes), tokens("", "-f text", &escapes) + 500);
    // It then prompts for more without end.
    let shown = rig.run(&format!("llama-cli {options} -p '/clear it up' | head -c 4000")).text();
    assert!(shown.contains("history cleared"), "{shown}");
}

/// A GGUF file of one layer of zeros, whose vocabulary is the 256 bytes and the space.
fn toy_model() -> Vec<u8> {
    const WIDTH: u64 = 32;
    let long = |number: u64| number.to_le_bytes().to_vec();
    let short = |number: u32| number.to_le_bytes().to_vec();
    let string = |text: &str| [long(text.len() as u64), text.into()].concat();
    let mut words = ["<unk>", "<s>", "</s>", "▁"].map(String::from).to_vec();
    words.extend((0..256).map(|byte| format!("<0x{byte:02X}>")));
    let count = words.len() as u64;
    let kinds = [2, 3, 3, 1].into_iter().chain([6; 256]).flat_map(short);

    // Each value starts with the number of its type.
    let number = |value: u32| [short(4), short(value)].concat();
    let text = |value: &str| [short(8), string(value)].concat();
    let list = |kind: u32, items: Vec<u8>| [short(9), short(kind), long(count), items].concat();
    let settings = [
        ("general.architecture", text("llama")),
        ("llama.context_length", number(256)),
        ("llama.embedding_length", number(WIDTH as u32)),
        ("llama.feed_forward_length", number(WIDTH as u32)),
        ("llama.block_count", number(1)),
        ("llama.attention.head_count", number(1)),
        ("llama.attention.layer_norm_rms_epsilon", [short(6), short(1e-5_f32.to_bits())].concat()),
        ("tokenizer.ggml.model", text("llama")),
        ("tokenizer.ggml.tokens", list(8, words.iter().flat_map(|word| string(word)).collect())),
        ("tokenizer.ggml.token_type", list(5, kinds.collect())),
    ];
    let mut tensors = vec![("token_embd".to_owned(), count), ("output_norm".into(), 1)];
    for name in
        "attn_norm attn_q attn_k attn_v attn_output ffn_norm ffn_gate ffn_down ffn_up".split(' ')
    {
        tensors.push((format!("blk.0.{name}"), if name.ends_with("norm") { 1 } else { WIDTH }));
    }

    let counts = [tensors.len(), settings.len()].map(|count| long(count as u64)).concat();
    let (mut file, mut offset) = ([b"GGUF".into(), short(3), counts].concat(), 0);
    settings.into_iter().for_each(|(key, value)| file.extend([string(key), value].concat()));
    for (name, rows) in tensors {
        let shape = [short(2), long(WIDTH), long(rows)].concat();
        file.extend([string(&format!("{name}.weight")), shape, short(0), long(offset)].concat());
        offset += 4 * WIDTH * rows;
    }
    file.resize(file.len().next_multiple_of(32) + offset as usize, 0);
    file
}
