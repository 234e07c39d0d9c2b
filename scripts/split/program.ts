// A linked WebAssembly module, as far as splitting it needs to know it.

import {
  BinaryReader,
  ExternalKind,
  type IDataSegmentBody,
  type IExportEntry,
  type IFunctionEntry,
  type IGlobalVariable,
  type IImportEntry,
  type IOperatorInformation,
  type ISectionInformation,
  type ITableType,
  type ITypeEntry,
  OperatorCode,
  SectionCode,
  BinaryReaderState as State,
} from "wasmparser";
import { Cursor } from "./encoding";

export interface Func {
  /** Its Rust path, without the hashes of crates. */
  name: string;
  type: number;
  /** Its locals and instructions, cut at each callee's index. An imported function has none. */
  code: (Uint8Array | Func)[];
  size: number;
  /** The numbers in its code that could be addresses. */
  constants: number[];
}

export interface Segment {
  name: string;
  address: number;
  bytes: Uint8Array;
}

export interface Export {
  name: string;
  kind: ExternalKind;
  target: Func | number;
}

export interface Program {
  /** The content of each section but the custom ones. */
  sections: Map<SectionCode, Uint8Array>;
  custom: Map<string, Uint8Array>;
  parameterCounts: number[];
  imported: Func[];
  defined: Func[];
  tables: ITableType[];
  globals: IGlobalVariable[];
  exports: Export[];
  /** The functions that are called through pointers, in the order of the table. Its first entry is null. */
  pointedTo: Func[];
  segments: Segment[];
}

const [FUNCTION_NAMES, DATA_NAMES] = [1, 9];
/** They hold an index that would have to be renumbered too. Rust's default features do not give them. */
const UNSUPPORTED = [OperatorCode.return_call, OperatorCode.ref_func, OperatorCode.memory_init];

export const calleesOf = (func: Func): Func[] => func.code.filter((piece): piece is Func => "name" in piece);

export function readProgram(file: Uint8Array<ArrayBuffer>): Program {
  const program: Program = {
    sections: new Map(),
    custom: new Map(),
    parameterCounts: [],
    imported: [],
    defined: [],
    tables: [],
    globals: [],
    exports: [],
    pointedTo: [],
    segments: [],
  };
  const names = readSections(file, program);
  const funcAt = (index: number): Func => {
    const func = program.imported[index] ?? program.defined[index - program.imported.length];
    if (!func) throw new Error(`there is no function ${index}`);
    return func;
  };
  const declare = (list: Func[], type: number): void => {
    const name = names.get(FUNCTION_NAMES)?.get(program.imported.length + program.defined.length) ?? "";
    list.push({ name: name.replace(/\[[0-9a-f]+\]/g, ""), type, code: [], size: 0, constants: [] });
  };
  const bodies = new Cursor(program.sections.get(SectionCode.Code) ?? new Uint8Array()).list((cursor) =>
    cursor.sized(),
  );

  const reader = new BinaryReader();
  reader.setData(file.buffer, 0, file.length);
  let [bodiesRead, address] = [0, 0];
  while (reader.read()) {
    const operator = reader.result as IOperatorInformation;
    switch (reader.state) {
      case State.ERROR:
        throw reader.error;
      case State.BEGIN_SECTION:
        if ((reader.result as ISectionInformation).id === SectionCode.Custom) reader.skipSection();
        break;
      case State.TYPE_SECTION_ENTRY:
        program.parameterCounts.push((reader.result as ITypeEntry).params?.length ?? 0);
        break;
      case State.IMPORT_SECTION_ENTRY:
        declare(program.imported, (reader.result as IImportEntry).funcTypeIndex ?? Number.NaN);
        break;
      case State.FUNCTION_SECTION_ENTRY:
        declare(program.defined, (reader.result as IFunctionEntry).typeIndex);
        break;
      case State.TABLE_SECTION_ENTRY:
        program.tables.push(reader.result as ITableType);
        break;
      case State.BEGIN_GLOBAL_SECTION_ENTRY:
        program.globals.push(reader.result as IGlobalVariable);
        break;
      case State.EXPORT_SECTION_ENTRY: {
        const { field, kind, index } = reader.result as IExportEntry;
        const target = kind === ExternalKind.Function ? funcAt(index) : index;
        program.exports.push({ name: Buffer.from(field).toString(), kind, target });
        break;
      }
      case State.INIT_EXPRESSION_OPERATOR:
        if (operator.funcIndex !== undefined) program.pointedTo.push(funcAt(operator.funcIndex));
        break;
      case State.OFFSET_EXPRESSION_OPERATOR:
        if (operator.code === OperatorCode.i32_const) address = Number(operator.literal);
        break;
      case State.BEGIN_FUNCTION_BODY:
        readBody(
          reader,
          bodies[bodiesRead] ?? new Uint8Array(),
          funcAt(program.imported.length + bodiesRead++),
          funcAt,
        );
        break;
      case State.DATA_SECTION_ENTRY_BODY: {
        const name = names.get(DATA_NAMES)?.get(program.segments.length) ?? "";
        program.segments.push({ name, address, bytes: (reader.result as IDataSegmentBody).data });
      }
    }
  }
  return program;
}

function readBody(reader: BinaryReader, body: Uint8Array, func: Func, funcAt: (index: number) => Func): void {
  let done = body.byteOffset;
  for (let start = reader.position; reader.read() && reader.state === State.CODE_OPERATOR; start = reader.position) {
    const { code, funcIndex, literal, memoryAddress } = reader.result as IOperatorInformation;
    if (UNSUPPORTED.includes(code)) throw new Error(`${func.name} has the instruction ${code}`);
    if (code === OperatorCode.call) {
      func.code.push(reader.data.subarray(done, start + 1), funcAt(funcIndex ?? -1));
      done = reader.position;
    } else if (code === OperatorCode.i32_const || memoryAddress) {
      func.constants.push((memoryAddress?.offset ?? Number(literal)) | 0);
    }
  }
  func.code.push(reader.data.subarray(done, body.byteOffset + body.length));
  func.size = body.length;
}

/** Returns the names of functions and of data, by their indices. */
function readSections(file: Uint8Array, { sections, custom }: Program): Map<number, Map<number, string>> {
  for (const [id, content] of new Cursor(file.subarray(8)).tagged()) {
    const cursor = new Cursor(content);
    if (id === SectionCode.Custom) custom.set(cursor.text(), cursor.rest());
    else sections.set(id, content);
  }
  const lists = new Cursor(custom.get("name") ?? new Uint8Array()).tagged();
  const named = (list: Uint8Array): Map<number, string> =>
    new Map(new Cursor(list).list((entry) => [entry.number(), entry.text()]));
  return new Map(
    lists.filter(([kind]) => [FUNCTION_NAMES, DATA_NAMES].includes(kind)).map(([kind, list]) => [kind, named(list)]),
  );
}
