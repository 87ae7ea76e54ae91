// For the type check alone. Python's side of these is in script.py and entries.py.

type RGB = [number, number, number];
type Palette = { background: RGB; ink: RGB };

/** In centimetres from the middle of the screen, with y pointing up. See stimuli/shapes.py. */
type Shape = RectangleShape | DiscShape | GratingShape | PictureShape | WordShape;
type RectangleShape = { shape: "rectangle" } & Record<
  "left" | "bottom" | "width" | "height" | "shade" | "border",
  number
>;
type DiscShape = { shape: "disc"; x: number; y: number; diameter: number };
type GratingShape = { shape: "grating"; size: number; frequency: number; degrees: number; contrast: number };
type PictureShape = { shape: "picture"; file: string; longer_side: number };
type WordShape = { shape: "word"; text: string; y: number; height: number };

type Timing = Record<"feedback" | "blank" | "fixation" | "stimulus" | "deadline" | "feedback_delay", number>;
type Lettering = { font: string; is_right_to_left: boolean };

interface Welcome extends Lettering {
  identity: string;
  revision: string;
  version: string;
  id_parameter: string;
  preview_ids: string[];
  prolific_preview: Record<string, string>;
  admits_participants: boolean;
  declined_link: string;
  consent: string;
  text: Record<TextName, string>;
  needs: { width_cm: number; height_cm: number; pixels_per_cm: number };
}

type TextName =
  | "declined"
  | "go_on"
  | "not_loaded"
  | "not_open"
  | "no_id"
  | "no_keyboard"
  | "no_storage"
  | "full_screen"
  | "card"
  | "too_small"
  | "full"
  | "other_browser"
  | "other_tab"
  | "waiting"
  | "paused"
  | "stop"
  | "stopped"
  | "saving"
  | "returning"
  | "not_saved"
  | "trouble"
  | "practice";

interface Script extends Lettering {
  items: Shape[][];
  shuffles_lines: boolean;
  cross: Shape[];
  room_cm: [number, number];
  stages: Stage[];
  reports_durations: boolean;
  palette: Palette;
  strategy: string;
  strategy_on_mac: string;
  thanks: string;
  thanks_seconds: number;
}

interface Stage {
  blocks: number;
  shuffles: number;
  criterion: { blocks: number; accuracy: number; consecutive: boolean } | null;
  order: "random" | "by category" | "as listed";
  split_items: boolean;
  pool: number[];
  categories: number[];
  teaches: boolean;
  feedback_chances: number[][] | null;
  asks: "category" | "typicality" | "recognition" | "nothing";
  keys: string[];
  key_checks: string[]; // for those keys, and then for the keys of confidence
  instructions: string[];
  latest_instructions: string[];
  rest: string;
  rest_every: number;
  captions: string[];
  too_slow: string[];
  correct: string[];
  wrong: string[];
  confidence: string;
  confidence_keys: string[];
  timing: Timing;
  jitter: [keyof Timing, number][];
  palette: Palette;
}

interface Trial {
  stage: Stage;
  block: number; // within the stage, from 0
  place: number; // within the block, from 0
  number: number; // within the session, from 1
  item: number;
  category: number;
  feedback: number;
}

type Arrival = { token: string; id: string; details: Record<string, string>; practice: string | null };
type Place = { cell: string; seed: number; version: string };
type Entry = { n: number; kind: string; bookmark: number[]; [field: string]: unknown };
type Parcel = {
  catwarp: "entries";
  format: 1;
  host: string;
  arrival: Arrival;
  place: Place;
  page_loaded: number;
  entries: Entry[];
};

/** What the browser keeps beside the entries. */
interface Visit {
  arrival: Arrival;
  consented: string;
  place?: Place;
  ticket?: number; // on JATOS, which of its cell's
  scale: number; // real pixels in a centimetre, as last measured
  shownTrial?: number;
  typed?: string;
}

interface Admission {
  place: Place;
  ticket?: number;
  script: Script;
  saved: number; // how many entries the host has
  bookmark: number[]; // of the last of them
  is_finished: boolean;
}

type Receipt = { saved: number; link: string };

/** A method throws `Refusal` if the answer is no, and any other error if it is worth trying again. */
interface Host {
  name: string;
  /** The parameters of the participant's link. */
  open(idParameter: string): Promise<Record<string, string>>;
  join(visit: Visit, revision: string): Promise<Admission>;
  /** `isOnlyCopy` says that the browser could not store these entries. */
  send(parcel: Parcel, isOnlyCopy: boolean): Promise<Receipt>;
  leave(link: string): void;
}

interface Places {
  idle_minutes: number;
  completion_link: string;
  cells: { name: string; version: string; wanted: number; tickets: { seed: number; script: string }[] }[];
}

/** One person in JATOS's batch session, which every participant can read. */
type Claim = {
  token: string;
  cell: number;
  ticket: number;
  until: number;
  saved?: number;
  bookmark?: number[];
  is_finished?: boolean;
};

declare const jatos: {
  onLoad(callback: () => void): void;
  urlQueryParameters?: Record<string, string>;
  studyCode?: string;
  workerType?: string;
  workerId?: number;
  appendResultData(data: string): PromiseLike<unknown>;
  batchSession: { getAll(): Record<string, Claim>; set(name: string, value: Claim): PromiseLike<unknown> };
  endStudy(): void;
  endStudyAndRedirect(link: string): void;
};
