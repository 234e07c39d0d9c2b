// Where the worker's parts begin, by the paths of Rust functions. A wrong rule costs a download, and never a result.

import type { PartName } from "../../loader/parts";

export interface Rule {
  /** Functions that start the part when they are called through a pointer, as a format's are. */
  pointedTo?: RegExp;
  /** Those that start it however they are called. */
  called?: RegExp;
}

/** Functions that are defined in one of these modules, or are methods of its types. */
const within = (modules: string): string => `^<?graphloupe::(${modules})\\b`;
const requests = (names: string): string => `^graphloupe::worker::server::reply::<[\\w:]+::(${names}),`;
const anyOf = (...patterns: string[]): RegExp => new RegExp(patterns.join("|"));

/** The first that matches holds. */
export const RULES: Record<PartName, Rule> = {
  editing: {
    pointedTo: /::(rewriter|differentiator)\b|::gradients::|formats::\w+::edit::|analysis::edit::|ParsedFile>::export$/,
    called: anyOf(
      within("analysis::edit|formats::tensorflow::gradients|formats::proto::write"),
      requests("Edit|Extract|ChooseSource|GetSources|GetBypassChoices|FindTensors|CheckPrefix|AddGradients"),
      requests("Export|GetLosses|MakeLink|MakeOneFile"),
    ),
  },
  analysis: {
    pointedTo: /analysis::(measure|diff|query)::|formats::measurements::|regex_lite::/,
    called: anyOf(
      within("analysis::(measure|diff|query::(?!catalogue::tally)\\w+)"),
      within("formats::measurements::(xplane|trace|assignment)"),
      within("ide::state::(comparison|change_groups)"),
      requests("GetStats|GetCosts|ExportCosts|GetMemory|GetRows|ReadSideFile|AttachSideFile"),
      requests("Compare|GetChanges|Scan|GetCompletions|GetHover|FindGraphs|WarmUp"),
      "^<?regex_lite::",
    ),
  },
  hlo_proto: {
    pointedTo: /formats::hlo::proto::/,
    called: anyOf(within("formats::hlo::proto::(print|printed|index)")),
  },
  hlo: { pointedTo: /formats::hlo::/ },
  stablehlo: { pointedTo: /formats::stablehlo::/ },
  tensorflow: { pointedTo: /formats::tensorflow::/ },
  plain: { pointedTo: /formats::plain::/ },
};

/** What is asked of every format to recognise a file, and what frees a value of any. */
export const IN_CORE = anyOf(
  "Frontend>::(owns_json_key|recognises|resembles|embedding|print_text|open_binary)$",
  "formats::embedding::",
  "^core::ptr::drop_in_place",
);

/** The text decoder's tables of legacy encodings. We ask it only for UTF-8 and UTF-16, which have none. */
export const UNUSED_DATA = /11encoding_rs4data/;
