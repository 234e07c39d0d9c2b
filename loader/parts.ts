/** The parts of the worker besides its core. `scripts/split/rules.ts` says what is in each. */
export const PARTS = [
  "editing",
  "analysis",
  "inspecting",
  "intake",
  "hlo_proto",
  "hlo",
  "stablehlo",
  "tensorflow",
  "plain",
] as const;

export type PartName = (typeof PARTS)[number];
