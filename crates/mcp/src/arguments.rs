//! A tool's arguments: the schema that a client sees, and reading what clients really send.

use base::{Error, Result, text};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

/// In the plain form that every model's API takes: one type to a parameter, and no references.
pub fn schema<T: JsonSchema>() -> JsonObject {
    let settings =
        SchemaSettings::draft07().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema =
        rmcp::model::object(settings.into_generator().into_root_schema_for::<T>().into());
    schema.remove("title");
    schema.insert("additionalProperties".into(), false.into());
    let parameters = schema["properties"].as_object_mut().into_iter().flatten();
    for parameter in parameters.filter_map(|(_, it)| it.as_object_mut()) {
        parameter.retain(|key, _| key != "default" && key != "format");
        if let Some(not_null) = parameter["type"].get(0).cloned() {
            parameter["type"] = not_null;
        }
    }
    schema
}

/// `given` with each value in the type that `schema` has for it.
pub fn conformed(given: JsonObject, schema: &JsonObject) -> Result<JsonObject> {
    let parameters = &schema["properties"];
    // Models fill in what they do not need.
    let is_given =
        |(name, value): &(String, Value)| !value.is_null() && (value != "" || name == "text");
    let conform = |(name, value): (String, Value)| {
        let Some(parameter) = parameters.get(&name) else {
            let names = parameters.as_object().into_iter().flat_map(|it| it.keys().cloned());
            let error = Error::at(text::excerpt(name.as_bytes()), "no such parameter");
            return Err(
                error.advise(format!("this tool takes {}", Vec::from_iter(names).join(", ")))
            );
        };
        let (value, expected) = match (parameter["type"].as_str(), parameter["enum"].as_array()) {
            (_, Some(names)) => {
                let all = Vec::from_iter(names.iter().filter_map(Value::as_str)).join(", ");
                (names.contains(&value).then_some(value), format!("one of {all}"))
            }
            (Some("integer"), _) => (whole_number(unquoted(value)), "a whole number from 1".into()),
            (Some("boolean"), _) => (flag(value), "true or false".into()),
            (Some("array"), _) => (list(value), "a list of strings".into()),
            _ => (string(value, name == "text"), "a string".into()),
        };
        let value = value.ok_or_else(|| Error::at(&name, format_args!("expected {expected}")))?;
        Ok((name, value))
    };
    given.into_iter().filter(is_given).map(conform).collect()
}

/// The JSON in a string, since some clients send every value as one.
pub fn unquoted(value: Value) -> Value {
    value.as_str().and_then(|json| serde_json::from_str(json).ok()).unwrap_or(value)
}

/// In JSON Schema `5.0` is an integer too. One above any real size becomes a size that sums can hold.
fn whole_number(value: Value) -> Option<Value> {
    let number = value.as_f64().filter(|number| *number >= 1.0 && number.fract() == 0.0)?;
    Some((number as u32).into())
}

fn flag(value: Value) -> Option<Value> {
    let spelled = value.as_str().and_then(|it| it.trim().to_lowercase().parse().ok());
    value.as_bool().or(spelled).map(Value::Bool)
}

/// Other clients parse what looks like JSON, so a query may come as a number, and a text as an object.
fn string(value: Value, takes_any: bool) -> Option<Value> {
    match value {
        Value::String(_) => Some(value),
        Value::Array(_) | Value::Object(_) if !takes_any => None,
        _ => Some(value.to_string().into()),
    }
}

/// It may come as its one item, or in a string as JSON or Python spells it. `[id].tsx` is an item.
fn list(value: Value) -> Option<Value> {
    let parse = |json: &str| serde_json::from_str::<Vec<String>>(json).ok();
    match value {
        Value::Array(items) => items.iter().all(Value::is_string).then(|| items.into()),
        Value::String(it) => {
            Some(parse(&it).or_else(|| parse(&it.replace('\'', "\""))).unwrap_or(vec![it]).into())
        }
        _ => None,
    }
}
