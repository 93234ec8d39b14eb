//! What a tool is.

use base::Result;
use rmcp::model::{JsonObject, ToolAnnotations};
use serde_json::{Value, json};

use super::arguments::{Arguments, BUDGET, Parameter};
use crate::job::Job;
use crate::room::Room;

pub struct Tool {
    pub name: &'static str,
    pub about: &'static str,
    pub parameters: &'static [Parameter],
    pub required: &'static [&'static str],
    pub run: fn(&mut Job, &Arguments) -> Result<String>,
}

impl Tool {
    pub fn listed(&self) -> rmcp::model::Tool {
        let properties = self.parameters.iter().map(|it| (it.name.to_owned(), it.schema()));
        let schema = [
            ("type", json!("object")),
            ("properties", Value::Object(properties.collect())),
            ("required", json!(self.required)),
            ("additionalProperties", json!(false)),
        ];
        let schema: JsonObject =
            schema.into_iter().map(|(key, value)| (key.into(), value)).collect();
        let hints = ToolAnnotations::new().read_only(true).destructive(false).open_world(false);
        rmcp::model::Tool::new(self.name, self.about, schema).with_annotations(hints)
    }

    pub fn call(&self, job: &mut Job, given: JsonObject) -> Result<String> {
        let arguments = Arguments::checked(given, self.parameters)?;
        job.meter.room = arguments.number(BUDGET.name).map_or(job.meter.room, Room::of_tokens);
        (self.run)(job, &arguments)
    }
}
