// Where the parts begin, by the paths of Rust functions. A wrong rule costs a download, and never a result.

import type { PartName } from "../../loader/parts";

export interface Rule {
  /** Functions that start the part when they are called through a pointer, as a format's are. */
  pointedTo?: RegExp;
  /** Those that start it however they are called. */
  called?: RegExp;
  /** The requests that it answers. */
  requests?: RegExp;
}

/** Functions that are defined in one of these modules, or are methods of its types. */
const within = (modules: string): string => `^<?graphloupe::(${modules})\\b`;
const methods = (names: string): string => `ParsedFile>::(${names})$`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"));
const requests = (...names: string[]): RegExp =>
  anyOf(`^graphloupe::worker::server::reply::<[\\w:]+::(${names.join("|")}),`);

/** What serde needs only for JSON that we have not written. */
const DAMAGED_JSON = "::__Visitor.*::visit_seq::<serde_json::|SliceRead>>::peek_invalid_type$|JsonUnexpected as";

/** The first that matches holds. */
export const RULES: Record<PartName, Rule> = {
  editing: {
    pointedTo: anyOf(
      "::(rewriter|differentiator)\\b|::gradients::|formats::\\w+::edit::|analysis::edit::",
      methods("export|save|lighten|condense"),
    ),
    called: anyOf(within("analysis::edit|formats::tensorflow::gradients|formats::proto::write")),
    requests: requests(
      "Edit|Extract|ChooseSource|GetSources|GetBypassChoices|FindTensors|CheckPrefix|AddGradients",
      "Export|GetLosses|MakeLink|MakeOneFile",
    ),
  },
  analysis: {
    pointedTo: anyOf(
      "analysis::(measure|diff|query)::|formats::measurements::|regex_lite::",
      methods("compared_\\w+|overlaps|storage"),
    ),
    called: anyOf(
      within("analysis::(measure|diff|query::(?!catalogue::tally|words)\\w+)"),
      within("formats::measurements::(xplane|trace|assignment|reader)"),
      within("ide::state::(comparison|change_groups|overlays::Search)"),
      "^<?regex_lite::",
    ),
    requests: requests(
      "GetStats|GetCosts|ExportCosts|GetMemory|GetRows|GetOrder|\\w+SideFile",
      "Compare|EndComparison|GetChanges|Scan|GetCompletions|GetHover|FindGraphs|WarmUp",
    ),
  },
  inspecting: {
    pointedTo: anyOf(methods("explain|partition_spec|attributes|may_have_attribute")),
    called: anyOf(
      within("drawing::view::trace|ide::(details|provenance)"),
      "::Navigator>::trace$|::NodeToItem>::layer$",
      "deserialize_struct::<<graphloupe::(drawing::view::trace|formats::(measurements::\\w+::|xla|options::Shape))",
    ),
    requests: requests("CheckChanges|Recheck|CountErrorsAsWritten"),
  },
  intake: {
    // The listener is never dropped.
    pointedTo: /Frontend>::open_binary$|ModuleExtent>::|listen::\{closure#1\}(>$| as core::ops::function::FnOnce)/,
    called: anyOf(
      within("formats::document::(wrapping|unpack::GzipMembers|foreign::explain_\\w+)|formats::hlo::embedded"),
      DAMAGED_JSON,
      "::Json>::parse$|::Document>::from_profile$|^<?(encoding_rs::variant|flate2::gz|crc32fast)::",
    ),
  },
  hlo_proto: {
    pointedTo: /formats::hlo::proto::/,
    called: anyOf(within("formats::hlo::proto::(print|printed|index)"), "::TextProto>::beginning_with$"),
  },
  hlo: { pointedTo: /formats::hlo::/ },
  stablehlo: { pointedTo: /formats::stablehlo::/ },
  tensorflow: { pointedTo: /formats::tensorflow::/ },
  plain: { pointedTo: /formats::plain::/ },
};

/** What is asked of every format to recognise a file, and what frees a value of any. */
export const IN_CORE = anyOf(
  "Frontend>::(owns_json_key|recognises|resembles|embedding|print_text)$",
  "formats::embedding::Embedding>|tensorflow::schema::SCHEMA",
  "^core::ptr::drop_in_place::<(?!graphloupe::worker::listener)",
);

/** The text decoder's tables of legacy encodings. We ask it only for UTF-8 and UTF-16, which have none. */
export const UNUSED_DATA = /11encoding_rs4data/;

/** Exports that a crate behind Leptos brings along, for streams that we never make. */
export const UNUSED_EXPORTS = /intounderlying/;

/** What the page does not need for a link's picture. */
export const PAGE_REST: Rule = {
  called: anyOf(
    "ui::(welcome|comparison|panes::(costs|flame|changes|memory|order)|drawing::(grips|export))::",
    "ui::dialogs::([a-z]\\w*::|__component_dialog_content|DialogContent)",
    "ui::editing::(chooser::(Sources|__component_sources)|refused)",
    "ui::search::Search>::(options|ask|press)\\b",
    DAMAGED_JSON,
    "formats::folder::|ui::browser::folders::|drawing::scene::svg::",
    "App>::(revisit|receive_files|open_address|poll|edit|try_edit|bypass|compare_with|as_it_stands)\\b",
    "App>::(check|changed|save_edits|rewire_from|click_while_rewiring|send_side_files|attach_all|look_up)::",
    "HistoryEntry<.*Visitor<graphloupe::|deserialize_struct::<<graphloupe::formats::(measurements::\\w+::|xla)",
  ),
};
