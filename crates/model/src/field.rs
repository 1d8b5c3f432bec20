//! The fields of a type, read from its JSON Schema, so that text can be read by what a field expects.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

use crate::{Error, Result, spelling};

#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub aliases: Vec<String>,
    pub description: String,
    pub required: bool,
    pub shape: Shape,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Text,
    /// Text that names an element.
    Selector,
    Flag,
    Number {
        whole: bool,
        min: Option<f64>,
        max: Option<f64>,
    },
    Choice(Vec<String>),
    /// One text, or a list of them.
    Texts,
    /// A list of any JSON values.
    Values,
    /// Text, or any JSON value.
    Json,
}

/// The schema of `T`, without references.
pub fn inline_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The fields of an object's schema, in their declared order.
pub fn fields_of(object: &Value) -> Vec<Field> {
    let required = texts(&object["required"]);
    let field = |(name, schema): (&String, &Value)| Field {
        name: name.clone(),
        aliases: texts(&schema["x-aliases"]),
        description: schema["description"].as_str().unwrap_or_default().to_owned(),
        required: required.contains(name),
        shape: Shape::of(schema),
    };
    object["properties"].as_object().into_iter().flatten().map(field).collect()
}

pub fn find<'a>(fields: &'a [Field], typed: &str) -> Option<&'a Field> {
    fields.iter().find(|field| field.spellings().any(|name| spelling::same(name, typed)))
}

pub fn names(fields: &[Field]) -> Vec<&str> {
    fields.iter().map(|field| field.name.as_str()).collect()
}

/// Parses YAML 1.1's words for true and false.
pub fn flag_word(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn texts(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

impl Field {
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.name).chain(&self.aliases).map(String::as_str)
    }

    /// Reads text as this field's type. The error never repeats the text, which may be a secret.
    pub fn read(&self, text: &str) -> Result<Value> {
        self.shape.read(text).ok_or_else(|| self.mismatch())
    }

    pub fn mismatch(&self) -> Error {
        Error::invalid(format!("`{}` must be {}", self.name, self.shape.expected()))
    }
}

impl Shape {
    fn of(schema: &Value) -> Self {
        let forms = forms_of(schema);
        let with_type = |name: &str| {
            forms.iter().find(|form| form["type"] == name || texts(&form["type"]).iter().any(|listed| listed == name))
        };
        let choices: Vec<String> = forms
            .iter()
            .flat_map(|form| texts(&form["enum"]).into_iter().chain(form["const"].as_str().map(str::to_owned)))
            .collect();
        if !choices.is_empty() {
            Self::Choice(choices)
        } else if forms.iter().any(|form| form["x-json"] == true) {
            Self::Json
        } else if let Some(list) = with_type("array") {
            if list["items"]["type"] == "string" { Self::Texts } else { Self::Values }
        } else if forms.iter().any(|form| form["x-selector"] == true) {
            Self::Selector
        } else if with_type("boolean").is_some() {
            Self::Flag
        } else if let Some(number) = with_type("integer").or(with_type("number")) {
            let whole = with_type("integer").is_some();
            Self::Number { whole, min: number["minimum"].as_f64(), max: number["maximum"].as_f64() }
        } else {
            Self::Text
        }
    }

    fn read(&self, text: &str) -> Option<Value> {
        let word = text.trim();
        match self {
            Self::Text | Self::Selector | Self::Texts | Self::Json => Some(text.into()),
            Self::Values => None,
            Self::Flag => {
                flag_word(word).or((word == "1").then_some(true)).or((word == "0").then_some(false)).map(Value::from)
            }
            Self::Choice(choices) => {
                choices.iter().find(|choice| spelling::same(choice, word)).map(|choice| json!(choice))
            }
            &Self::Number { whole, min, max } => {
                let number = word.replace('_', "").parse::<f64>().ok().filter(|number| number.is_finite())?;
                if min.is_some_and(|min| number < min) || max.is_some_and(|max| number > max) {
                    return None;
                }
                let fits = number.fract() == 0.0 && number.abs() <= f64::from(i32::MAX);
                if whole { fits.then(|| json!(number as i64)) } else { Some(json!(number)) }
            }
        }
    }

    fn expected(&self) -> String {
        match self {
            Self::Text => "text".into(),
            Self::Selector => "a selector".into(),
            Self::Texts => "text, or a list of texts".into(),
            Self::Values => "a list".into(),
            Self::Json => "text or JSON".into(),
            Self::Flag => "true or false".into(),
            Self::Choice(choices) => format!("one of {}", choices.join(", ")),
            Self::Number { whole, min, max } => {
                let kind = if *whole { "a whole number" } else { "a number" };
                match (min, max) {
                    (Some(min), Some(max)) => format!("{kind} from {min} to {max}"),
                    (Some(min), None) => format!("{kind}, {min} or more"),
                    _ => kind.into(),
                }
            }
        }
    }
}

/// A schema and all of its alternatives.
fn forms_of(schema: &Value) -> Vec<&Value> {
    let alternatives = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    std::iter::once(schema).chain(alternatives.flat_map(forms_of)).collect()
}
