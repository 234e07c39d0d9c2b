// Stands in for the editor, so that a graph can be drawn before CodeMirror has arrived. Until then it is empty.

import type { Editor } from "../editor/main";
import { offerRetry } from "./retry";

type Listeners = ConstructorParameters<typeof Editor>;

declare const graphloupeEditor: { Editor: typeof Editor };

export class DeferredEditor {
  private static instance: DeferredEditor;
  private editor?: Editor;
  private parent?: HTMLElement;
  private isFolded = false;
  private loads = 0;
  private readonly listeners: Listeners;
  private arrive = (_editor: Editor): void => undefined;
  private readonly arrival = new Promise<Editor>((resolve) => {
    this.arrive = resolve;
  });

  constructor(...listeners: Listeners) {
    this.listeners = listeners;
    DeferredEditor.instance = this;
    // The methods that are not written here do nothing, until they are the editor's.
    // biome-ignore lint/correctness/noConstructorReturn: the page constructs it by name
    return new Proxy(this, {
      get: (deferred, name: keyof Editor & keyof DeferredEditor) =>
        deferred.editor?.[name].bind(deferred.editor) ?? deferred[name]?.bind(deferred) ?? (() => false),
    });
  }

  static async fetch(address: string): Promise<void> {
    const deferred = DeferredEditor.instance;
    while (!(await isLoaded(address))) await offerRetry("The editor");
    const editor = new graphloupeEditor.Editor(...deferred.listeners);
    if (deferred.parent) editor.mount(deferred.parent);
    editor.foldMetadata(deferred.isFolded);
    deferred.editor = editor;
    deferred.arrive(editor);
  }

  mount(parent: HTMLElement): void {
    this.parent = parent;
  }

  clear(): void {
    this.loads += 1;
  }

  async load(utf8: Uint8Array): Promise<void> {
    const load = this.loads;
    const editor = await this.arrival;
    if (load === this.loads) await editor.load(utf8);
  }

  length(): number {
    return 0;
  }

  foldMetadata(isFolded: boolean): void {
    this.isFolded = isFolded;
  }
}

/** Unlike `import`, a script that has failed is fetched anew. */
function isLoaded(src: string): Promise<boolean> {
  return new Promise((resolve) => {
    const [onload, onerror] = [() => resolve(true), () => resolve(false)];
    document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
  });
}
