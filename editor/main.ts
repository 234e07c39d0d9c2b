// CodeMirror, set up as the source pane. `src/ui/browser/editor.rs` is the other side of this class.

import {
  defaultKeymap,
  history,
  historyKeymap,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, type ChangeSet, Compartment, EditorState, Transaction } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers, placeholder, type ViewUpdate } from "@codemirror/view";
import { colouring } from "./colouring";
import { highlighted, type Range, setHighlight } from "./highlight";
import { Histories } from "./histories";
import { type Lookup, nameHover } from "./hover";
import { foldedMetadata } from "./metadata";

interface Mark {
  range: Range;
  severity: "error" | "warning" | null;
  message: string;
}

interface Change {
  range: Range;
  insert: string;
}

/** Bytes added per turn of the event loop, so that a large file does not freeze the page. */
const SLICE = 1 << 20;
const [LF, CR] = [10, 13];
const loading = Annotation.define<true>();
const lock = new Compartment();
const folds = new Compartment();

export class Editor {
  private readonly view = new EditorView();
  private readonly histories = new Histories();
  private loads = 0;
  /** CodeMirror keeps lines without their endings. The text gets back the one that its first line had. */
  private lineBreak = "\n";
  /** Those that the page has not taken yet. */
  private changes?: ChangeSet;

  constructor(
    private readonly onEdit: () => void,
    private readonly onCursor: (position: number) => void,
    private readonly lookUp: Lookup,
  ) {
    this.clear();
  }

  mount(parent: HTMLElement): void {
    parent.append(this.view.dom);
  }

  clear(): void {
    this.loads += 1;
    this.changes = undefined;
    const extensions = [
      lock.of(EditorState.readOnly.of(true)),
      EditorView.contentAttributes.of({ "aria-label": "Source", tabindex: "0" }),
      EditorView.updateListener.of((update) => this.report(update)),
      nameHover(this.lookUp),
      folds.of([]),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      [lintGutter(), lineNumbers(), history(), drawSelection(), search({ top: true }), colouring, highlighted],
    ];
    this.view.setState(EditorState.create({ extensions }));
  }

  async load(utf8: Uint8Array): Promise<void> {
    const load = this.loads;
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    this.lineBreak = utf8[utf8.indexOf(LF) - 1] === CR ? "\r\n" : "\n";
    for (let start = 0, end = 0; start < utf8.length; start = end) {
      if (start > 0) await new Promise((resume) => setTimeout(resume));
      if (load !== this.loads) return;
      // A cut between `\r` and `\n` would make two lines of one.
      end = start + SLICE + Number(utf8[start + SLICE] === LF);
      const insert = decoder.decode(utf8.subarray(start, end), { stream: true });
      const annotations = [loading.of(true), Transaction.addToHistory.of(false)];
      this.view.dispatch({ changes: { from: this.length(), insert }, annotations });
    }
    this.view.dispatch({ effects: lock.reconfigure(placeholder("Type or paste HLO text or a graph in JSON")) });
  }

  length(): number {
    return this.view.state.doc.length;
  }

  text(): string {
    return this.view.state.doc.sliceString(0, this.length(), this.lineBreak);
  }

  blob(): Blob {
    return new Blob([this.text()]);
  }

  /** The length of the text when `takeChanges` was last called. */
  takenLength(): number {
    return this.changes?.length ?? this.length();
  }

  /** The JSON of the `Change`s since the last call. */
  takeChanges(): string {
    const taken: Change[] = [];
    this.changes?.iterChanges((from, to, _from, _to, inserted) => {
      taken.push({ range: { from, to }, insert: inserted.sliceString(0, inserted.length, this.lineBreak) });
    });
    this.changes = undefined;
    return JSON.stringify(taken);
  }

  focus(): void {
    this.view.focus();
  }

  mark(marks: Mark[]): void {
    const diagnostic = ({ range, severity, message }: Mark): Diagnostic => ({
      ...this.clamped(range),
      severity: severity ?? "hint",
      message,
    });
    this.view.dispatch(setDiagnostics(this.view.state, marks.map(diagnostic)));
  }

  highlight(range: Range | null): void {
    this.view.dispatch({ effects: setHighlight.of(range && this.clamped(range)) });
  }

  reveal(position: number): void {
    const anchor = Math.min(position, this.length());
    const isInView = this.view.coordsAtPos(anchor);
    const { top, bottom } = this.view.scrollDOM.getBoundingClientRect();
    const y = isInView && isInView.top > top && isInView.bottom < bottom ? "nearest" : "center";
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y, xMargin: 120 }) });
  }

  scrollTo(position: number): void {
    const line = this.view.lineBlockAt(Math.min(position, this.length()));
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    if (line.top >= scrollTop && line.top <= scrollTop + clientHeight / 2) return;
    this.view.dispatch({ effects: EditorView.scrollIntoView(line.from, { y: "start", yMargin: 8 }) });
  }

  apply(changes: Change[]): void {
    if (this.view.state.readOnly) return;
    this.rewrite(changes);
    this.reveal(changes[0]?.range.from ?? 0);
    this.focus();
  }

  rewrite(changes: Change[]): void {
    const edits = changes.map(({ range, insert }) => ({ ...range, insert: insert.replace(/\r$/, "") }));
    this.view.dispatch({ changes: edits, userEvent: "fix", annotations: isolateHistory.of("full") });
  }

  paste(text: string): void {
    if (this.view.state.readOnly) return;
    this.view.dispatch(this.view.state.replaceSelection(text), { userEvent: "input.paste", scrollIntoView: true });
    this.focus();
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
  }

  canUndo(): boolean {
    return undoDepth(this.view.state) > 0;
  }

  canRedo(): boolean {
    return redoDepth(this.view.state) > 0;
  }

  keepHistory(draft: string): void {
    this.histories.keep(draft, this.view.state);
  }

  resumeHistory(draft: string): void {
    const effects = this.histories.take(draft, this.view.state.doc);
    if (effects) this.view.dispatch({ effects });
  }

  foldMetadata(isFolded: boolean): void {
    if (isFolded === (folds.get(this.view.state) === foldedMetadata)) return;
    this.view.dispatch({ effects: folds.reconfigure(isFolded ? foldedMetadata : []) });
  }

  private report(update: ViewUpdate): void {
    if (update.transactions.some((transaction) => transaction.annotation(loading))) return;
    if (update.docChanged) {
      this.changes = this.changes?.compose(update.changes) ?? update.changes;
      this.onEdit();
    } else if (update.transactions.some((transaction) => transaction.isUserEvent("select"))) {
      const { from } = update.state.selection.main;
      const line = update.state.doc.lineAt(from);
      this.onCursor(Math.max(from, line.from + line.text.search(/\S|$/)));
    }
  }

  private clamped({ from, to }: Range): Range {
    return { from: Math.min(from, this.length()), to: Math.min(to, this.length()) };
  }
}
