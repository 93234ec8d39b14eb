use serde_json::json;

use crate::*;

pub fn notebook(printed: usize) -> String {
    let image = "iVBOR".repeat(400);
    let stream = |text: String| json!({"output_type": "stream", "name": "stdout", "text": [text]});
    json!({"nbformat": 4, "metadata": {"kernelspec": {"language": "python"}}, "cells": [
        {"cell_type": "markdown", "source": ["# Sales\n", format!("![](data:image/png;base64,{image})")]},
        {"cell_type": "code", "source": "fit()\nplot()", "outputs": [
            stream("10%".into()), stream("\r100%\n".into()), stream(lines(printed, |at| format!("epoch {at}"))),
            {"output_type": "display_data", "data": {"image/png": image, "text/plain": ["<Figure size 6x4>"]}},
            {"output_type": "display_data", "data": {"text/html": "<b>hi</b>", "text/plain": "<HTML object>"}},
        ]},
        {"cell_type": "code", "source": [], "outputs": []},
        {"cell_type": "code", "source": ["1/0"], "outputs": [
            {"output_type": "error", "ename": "ZeroDivisionError", "evalue": "by zero", "traceback": ["\u{1b}[31m--> 1/0\u{1b}[0m"]},
        ]},
    ]})
    .to_string()
}

#[test]
fn cells_keep_their_text_and_each_image_is_a_line() {
    let expected = "[cell 1: markdown]\n# Sales\n![](data:image/png;base64,[2000 bytes cut])\n\
        [cell 2: python]\nfit()\nplot()\n[output]\n100%\nepoch 0\n[output]\n[image/png]\n[output]\n**hi**\n\
        [cell 4: python]\n1/0\n[error]\n--> 1/0\nZeroDivisionError: by zero\n";
    assert_eq!(shrunk(Kind::Notebook, None, &notebook(1)), expected);
}

#[test]
fn output_goes_before_errors_and_source() {
    let output = shrunk(Kind::Notebook, 170, &notebook(900));
    assert_has(
        &output,
        &[
            "# Sales",
            "fit()\nplot()\n",
            "\n1/0\n",
            "ZeroDivisionError",
            "epoch 0\n",
            " lines cut]\n",
            "epoch 899\n",
        ],
    );
}

#[test]
fn version_3_is_read() {
    let input = r#"{"worksheets":[{"cells":[{"cell_type":"code","input":["1+1"],"outputs":[{"text":["2"]}]}]}]}"#;
    assert_eq!(shrunk(Kind::Notebook, None, input), "[cell 1: code]\n1+1\n[output]\n2\n");
}

#[test]
fn other_json_is_text() {
    assert_has(&refusal(Kind::Notebook, None, "{\"a\": 1}"), &["no cells"]);
}

#[test]
fn values_stay_as_python_wrote_them() {
    let input = r#"{"metadata": {"loss": NaN, "best": -Infinity}, "cells": [{"cell_type": "code",
        "source": "a\ud83d b \ud83d\ude00 NaN", "outputs": [{"data": {"application/json":
        {"z": 123456789012345678901234567890, "a": NaN, "m": 1.10}}}]}]}"#;
    let expected = "[cell 1: code]\na\u{fffd} b 😀 NaN\n[output]\n\
        {\"z\":123456789012345678901234567890,\"a\":NaN,\"m\":1.10}\n";
    assert_eq!(run(Options::default(), input.as_bytes()).0, expected);
}
