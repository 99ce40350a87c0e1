//! The catalogue for other programs: JSON schemas, OpenAPI and `capabilities.json`.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::envelope::Failure;
use crate::{API_VERSION, Access, Catalogue, Code, Language, Operation, Scope, Toolset, VERSION};

/// A self-contained schema of what `T` serialises to.
pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let mut schema = generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

fn generator() -> SchemaGenerator {
    let settings = SchemaSettings::draft2020_12().for_serialize().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.with_transform(RecursiveTransform(plain)).into_generator()
}

/// Validators warn about formats such as `int64`, which JSON Schema does not define.
fn plain(schema: &mut Schema) {
    if schema.get("format").and_then(Value::as_str).is_some_and(|format| format.contains("int")) {
        schema.remove("format");
    }
}

pub fn openapi(catalogue: &Catalogue, server_url: &str) -> Value {
    let paths: Map<_, _> = catalogue
        .operations()
        .map(|it| (format!("/api/v1/{}", it.name), json!({"post": route(it)})))
        .collect();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Changhe", "version": VERSION, "license": {"name": "MIT OR Apache-2.0"}},
        "servers": [{"url": server_url}],
        "security": [{"bearer": []}],
        "paths": paths,
        "components": {
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": {"description": "A refusal or a failure", "content": as_json(schema_of::<Failure>())}},
        },
    })
}

fn route(operation: &Operation) -> Value {
    let mut responses = Map::new();
    responses.insert(
        "200".to_owned(),
        json!({"description": "Success", "content": as_json(operation.output_schema())}),
    );
    for status in Code::ALL.iter().filter_map(|code| code.statuses().0).chain([413]) {
        responses.insert(status.to_string(), json!({"$ref": "#/components/responses/Failure"}));
    }
    json!({
        "operationId": operation.name,
        "tags": [operation.command.split(' ').next()],
        "summary": operation.summary(),
        "description": operation.description,
        "x-scopes": operation.required_scopes(),
        "x-admin": operation.access == Access::Admin,
        "requestBody": {"required": true, "content": as_json(operation.input_schema())},
        "responses": responses,
    })
}

fn as_json(schema: Value) -> Value {
    json!({"application/json": {"schema": schema}})
}

/// Everything that this version can do, whoever asks.
pub fn capabilities(catalogue: &Catalogue) -> Value {
    let operation = |it: &Operation| {
        json!({
            "name": it.name,
            "description": it.description,
            "cli": command_line(it),
            "admin": it.access == Access::Admin,
            "for_people": it.for_people,
            "scopes": it.required_scopes(),
            "one_scope_suffices": matches!(it.access, Access::AnyOf(_)),
            "read_only": it.read_only,
            "destructive": it.destructive,
            "open_world": it.open_world,
            "toolsets": it.toolsets.to_vec(),
            "input_schema": it.input_schema(),
            "output_schema": it.output_schema(),
        })
    };
    let error = |code: &Code| json!({"code": code, "http_status": code.statuses().0, "exit_status": code.statuses().1});
    json!({
        "server_version": VERSION,
        "api_version": API_VERSION,
        "scopes": Scope::ALL,
        "toolsets": Toolset::described(Language::English),
        "errors": Code::ALL.iter().map(error).collect::<Vec<_>>(),
        "operations": catalogue.operations().map(operation).collect::<Vec<_>>(),
    })
}

/// `changhe trades add`, or `changhe admin users add`.
pub fn command_line(operation: &Operation) -> String {
    let program = if operation.is_tool() { "changhe" } else { "changhe admin" };
    format!("{program} {}", operation.command)
}

/// Shell commands, with long ones continued on the next line.
pub fn example_lines(operation: &Operation) -> Vec<String> {
    const WIDTH: usize = 88;
    let example = |arguments| {
        let whole = format!("{} {arguments}", command_line(operation));
        let mut lines: Vec<String> = Vec::new();
        for part in whole.trim_end().split(" --") {
            match lines.last_mut() {
                None => lines.push(part.to_owned()),
                Some(line) if line.len() + part.len() < WIDTH => *line += &format!(" --{part}"),
                Some(_) => lines.push(format!("    --{part}")),
            }
        }
        lines.join(" \\\n")
    };
    operation.examples.iter().map(example).collect()
}
