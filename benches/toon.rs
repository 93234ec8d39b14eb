//! `toon-enc` and `toon-dec`.

use std::fs;

use serde_json::{Value, json};

use crate::race::{Bench, shared};

fn sample(name: &str) -> Value {
    serde_json::from_slice(&fs::read(shared("samples").join(name)).unwrap()).unwrap()
}

/// Many small nested objects with short numbers: the dates of a theatre, with their prices and seats.
fn catalogue() -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut date = |number: u64| {
        let mut id = |first: u32| first + rng.u32(..500);
        let categories: Vec<u32> = (0..1 + id(0) % 6).map(|_| id(338_937_000)).collect();
        let price = |category: &u32| json!({"amount": 250 * id(40), "audienceId": id(337_100_000), "categoryId": category});
        let prices: Vec<Value> = categories.iter().map(price).collect();
        let seats = |category: &u32| {
            let area = |_| json!({"areaId": id(205_705_000), "blockIds": []});
            let areas: Vec<Value> = (0..1 + category % 16).map(area).collect();
            json!({"areas": areas, "categoryId": category})
        };
        let seats: Vec<Value> = categories.iter().map(seats).collect();
        json!({
            "eventId": id(138_586_000),
            "id": 339_887_000 + number,
            "name": null,
            "prices": prices,
            "seats": seats,
            "start": 1_372_701_600_000 + number * 86_400_000,
            "topicIds": [id(324_846_000), id(107_888_000)],
            "venue": "MAIN_HALL",
        })
    };
    (0..300).map(|number| date(number).to_string()).collect::<Vec<_>>().join(",")
}

pub fn both_ways(bench: &Bench) {
    let items = |array: &Value| {
        let text = array.to_string();
        text[1..text.len() - 1].to_owned()
    };
    for (name, part, times) in [
        ("table", items(&sample("github-repos.json")), 1000),
        ("nested", items(&sample("twitter.json")["statuses"]), 60),
        ("numbers", sample("canada.json").to_string(), 12),
        ("catalogue", catalogue(), 50),
    ] {
        bench.write("in.json", format!("[{}]", vec![part; times].join(",")));
        bench.run("toon-enc in.json -o in.toon");
        let job = |tool: &str, file: &str| {
            format!(
                "`{tool}`, {name}, {:.0} MB",
                fs::metadata(bench.path(file)).unwrap().len() as f64 / 1e6
            )
        };
        bench.race(
            (&job("toon-enc", "in.json"), "toon-enc in.json"),
            &[("etoon", "etoon in.json"), ("`cat`", "cat in.json")],
        );
        bench.race(
            (&job("toon-dec", "in.toon"), "toon-dec in.toon"),
            &[("ctoon", "ctoon -d -i 0 in.toon"), ("`cat`", "cat in.toon")],
        );
    }
    fs::copy(shared("samples/config/workflows.json"), bench.path("small.json")).unwrap();
    bench.race(("`toon-enc`, 11 kB", "toon-enc small.json"), &[("etoon", "etoon small.json")]);
}
