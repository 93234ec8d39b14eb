//! The plan as `--dry-run` and `--verbose` show it.

use launch::deliver::Handover;
use launch::plan::Plan;
use serde_json::{Map, Value, json};

use crate::cli::routing::wording::{self, assignments, shell_line};

fn routes(plan: &Plan) -> Vec<&'static str> {
    plan.routes.iter().map(|route| route.name()).collect()
}

/// For people.
pub fn lines(plan: &Plan, handover: &Handover) -> [String; 2] {
    let (variables, command) =
        (assignments(&handover.variables), shell_line(&handover.arguments, true));
    [
        format!("route: {}", routes(plan).join(", ")),
        format!("command: {}{}", variables.display(), command.display()),
    ]
}

/// For programs. Its fields are promised.
pub fn json(plan: &Plan, handover: &Handover, profile: Option<&str>) -> String {
    let Handover { arguments, variables, .. } = handover;
    let is_exact = arguments.iter().all(|argument| argument.to_str().is_ok())
        && variables.iter().all(|(_, path)| path.to_str().is_some());
    let command: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let environment: Map<String, Value> = variables
        .iter()
        .map(|(name, path)| (name.clone(), path.to_string_lossy().into()))
        .collect();
    let warnings: Vec<_> = plan.caveats.iter().map(|it| wording::caveat(it).to_string()).collect();
    json!({
        "command": command,
        "environment": environment,
        "exact": is_exact,
        "profile": profile,
        "routes": routes(plan),
        "stdin": plan.stdin.is_some(),
        "warnings": warnings,
    })
    .to_string()
}
