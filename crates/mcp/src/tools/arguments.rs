//! A tool's parameters. One table gives both the schema that a client sees and the checks.

use base::{Error, Result, text};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

#[derive(Clone, Copy)]
pub enum Type {
    Text,
    Texts,
    /// From 1.
    Number,
    Flag,
    OneOf(fn() -> Vec<&'static str>),
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub takes: Type,
    pub about: &'static str,
}

pub const BUDGET: Parameter = Parameter {
    name: "budget",
    takes: Type::Number,
    about: "The most tokens that the answer may have. The default is what your client shows uncut.",
};

impl Parameter {
    pub fn schema(&self) -> Value {
        let mut schema = match self.takes {
            Type::Text => json!({"type": "string"}),
            Type::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Type::Number => json!({"type": "integer", "minimum": 1}),
            Type::Flag => json!({"type": "boolean"}),
            Type::OneOf(names) => json!({"type": "string", "enum": names()}),
        };
        schema["description"] = self.about.into();
        schema
    }

    fn check(&self, value: &Value) -> Result<()> {
        let (is_valid, expected) = match self.takes {
            Type::Text => (value.is_string(), "a string".into()),
            Type::Texts => (list(value).iter().all(Value::is_string), "a list of strings".into()),
            Type::Number => (whole_number(value).is_some(), "a whole number from 1".into()),
            Type::Flag => (value.is_boolean(), "true or false".into()),
            Type::OneOf(names) => {
                (names().iter().any(|name| value == name), format!("one of {}", names().join(", ")))
            }
        };
        if is_valid {
            Ok(())
        } else {
            Err(Error::at(self.name, format_args!("expected {expected}")))
        }
    }
}

/// Models often give a list of one as its item.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// In JSON Schema `5.0` is an integer too. One above any real size becomes a size that sums can hold.
fn whole_number(value: &Value) -> Option<u64> {
    let number = value.as_f64().filter(|number| *number >= 1.0 && number.fract() == 0.0)?;
    Some(number.min(u32::MAX.into()) as u64)
}

/// Each has the type of its parameter.
pub struct Arguments(JsonObject);

impl Arguments {
    pub fn checked(mut given: JsonObject, parameters: &[Parameter]) -> Result<Self> {
        given.retain(|_, value| !value.is_null());
        for (name, value) in &given {
            let Some(parameter) = parameters.iter().find(|it| it.name == name) else {
                let names: Vec<&str> = parameters.iter().map(|it| it.name).collect();
                let error = Error::at(text::excerpt(name.as_bytes()), "no such parameter");
                return Err(error.advise(format!("this tool takes {}", names.join(", "))));
            };
            parameter.check(value)?;
        }
        Ok(Self(given))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// A question of white space alone is none.
    pub fn query(&self) -> Option<&str> {
        self.text("query").filter(|query| !query.trim().is_empty())
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        let items = self.0.get(name).map_or(&[][..], list);
        items.iter().filter_map(Value::as_str).map(Into::into).collect()
    }

    pub fn number(&self, name: &str) -> Option<u64> {
        whole_number(self.0.get(name)?)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| value == true)
    }
}
