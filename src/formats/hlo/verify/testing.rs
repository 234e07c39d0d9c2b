//! Lets each family of rules be tested as a table.

use crate::source::Severity;

const TWO: &str = "a = f32[] parameter(0) b = f32[] parameter(1)";

/// Each line is `instruction => outcome`. The instruction stands alone, with shapes for operands and `$add`
/// or the like for callees. The outcome is its shape, or else its one message without the opcode.
pub fn assert_rules(table: &str) {
    for line in table.lines() {
        let (instruction, expected) = line.trim().split_once(" => ").unwrap();
        assert_eq!(outcome(&with_callees(instruction)), expected, "{instruction}");
    }
}

fn with_callees(instruction: &str) -> String {
    let pairs = "{ a = f32[] parameter(0) b = s32[] parameter(1) \
        c = tuple(add(a, f32[] parameter(2)), add(b, s32[] parameter(3))) }";
    format!("result = {instruction}")
        .replace("$add", &format!("{{ {TWO} c = add(a, b) }}"))
        .replace("$less", &format!("{{ {TWO} c = compare(a, b), direction=LT }}"))
        .replace("$negate", "{ a = negate(f32[] parameter(0)) }")
        .replace("$finite", "{ a = is-finite(f32[] parameter(0)) }")
        .replace("$pairs", pairs)
}

fn outcome(text: &str) -> String {
    let (mut module, mut diagnostics) = crate::formats::hlo::parse::parse(text, None);
    diagnostics.extend(super::verify(&mut module, text));
    match &diagnostics[..] {
        [] => module.computations[module.entry].root().unwrap().shape.as_ref().unwrap().to_string(),
        [only] => {
            let message = only.message.strip_prefix('`').and_then(|rest| rest.split_once("` "));
            let message = message.map_or(&*only.message, |(_, rest)| rest);
            format!("{}{message}", if only.severity == Severity::Warning { "warning: " } else { "" })
        }
        several => format!("{several:#?}"),
    }
}
