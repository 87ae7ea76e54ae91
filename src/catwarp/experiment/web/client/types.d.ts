// For the type check alone. Python's side of these is in welcome.py, script.py, messages.py and entries.py.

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
type WordShape = { shape: "word"; text: string; x: number; y: number; height: number };

type Timing = Record<"feedback" | "blank" | "fixation" | "stimulus" | "deadline" | "feedback_delay", number>;
type Lettering = { font: string; is_right_to_left: boolean };

/** An x, a y and a zoom. */
type Spot = [number, number, number];
type Layout = { room: [number, number]; places: Spot[]; frame: Shape[]; piles: Spot[][]; footroom: number };
type Scene = { parts: { shapes: Shape[]; spot: Spot }[]; layout: Layout };

/** A click does its `action`, or else counts as a press of its key. */
type Button = { key: string; label: string; action?: () => void };
type Page = {
  text: string;
  keys: string[];
  buttons: Button[];
  document?: string;
  ticks?: string[];
  takes_trial_keys?: boolean;
};
type Examples = { items: number[]; layout: Layout };
type Instruction = { page: Page; examples: Examples | null };

/** What was typed, or the places of the options that were ticked. */
type Entered = string | number[];
type Form = { questions: Question[]; can_go_back: boolean };
interface Question {
  name: string;
  type: "number" | "single choice" | "multiple choice" | "rating" | "text";
  required: boolean;
  heading: string;
  complaint: string;
  labels: string[];
  min: number | null;
  max: number | null;
  decimals: boolean;
  pattern: string;
  right: Entered | null;
}

interface Welcome extends Lettering {
  identity: string;
  revision: string;
  version: string;
  id_parameter: string;
  preview_ids: string[];
  prolific_preview: Record<string, string>;
  admits_participants: boolean;
  declined_link: string;
  consent: Page;
  practice_consent: Page;
  consent_copy: string;
  stop: Page;
  labels: Record<"next" | "back" | "save_copy" | "narrower" | "wider" | "download", string>;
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
  | "too_early"
  | "too_late"
  | "other_tab"
  | "waiting"
  | "paused"
  | "kept"
  | "saved"
  | "code"
  | "unticked"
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
  stages: Stage[];
  reports_durations: boolean;
  palette: Palette;
  shows_buttons: boolean;
  questionnaires: Questionnaire[];
  max_trials: number;
  show_progress: boolean;
  closing_question: Form | null;
  bonus: Bonus | null;
  bonus_page: Page; // if there is a bonus
  screened_out: Page;
  debrief: Page | null;
  thanks: Page;
  thanks_seconds: number;
  opening: Page | null; // if another task came before it in this session
  goes_on: boolean; // whether one follows in this session
  come_back: { text: string; days: Gap } | null; // if it ends a session that another follows
}

/** The least and the most days between two sessions. */
type Gap = [number, number];
/** In seconds since 1970. */
type ReturnWindow = { opens: number; closes: number };

type Bonus = { most: number; from_accuracy: number; per_point: number | null };

interface Phase {
  number: number;
  instructions: Instruction[];
  palette: Palette;
  trials_before: number;
}

interface Questionnaire extends Phase {
  form: Form;
  checks_comprehension: boolean;
  tries: number;
  stops: boolean;
  try_again: Page;
}

interface Stage extends Phase {
  blocks: number;
  shuffles: number;
  criterion: { blocks: number; accuracy: number; consecutive: boolean } | null;
  order: "random" | "by category" | "as listed";
  split_items: boolean;
  pool: number[];
  categories: number[];
  teaches: boolean;
  feedback_chances: number[][] | null;
  asks_category: boolean;
  /** Its blocks, if Python has dealt them. */
  plan: { items: number[]; feedback: number[]; right_answers: number[]; completions?: number[][] }[] | null;
  layout: Layout;
  keys: string[]; // of the answers, in their order
  buttons: Button[]; // the same from left to right, whether or not they are shown
  key_checks: Page[];
  latest_instructions: Instruction[];
  attention_checks: Record<number, { digit: string; page: Page }>; // by how many of its trials come before each
  points: [number, number][] | null; // for each category: if wrong, and if right
  counts_for_bonus: boolean;
  rest: Page;
  rest_with_accuracy: Page;
  rest_every: number;
  captions: string[];
  too_slow: string[];
  correct: string[];
  wrong: string[];
  confidence: string;
  confidence_buttons: Button[];
  timing: Timing;
  jitter: [keyof Timing, number][];
}

interface Trial {
  stage: Stage;
  block: number; // within the stage, from 0
  place: number; // within the block, from 0
  placeInStage: number;
  number: number; // within the session, from 1
  item: number;
  category: number;
  feedback: number;
  rewarded: number; // the answer that counts as right for the participant, or NONE
  completions?: number[];
}

type Arrival = { token: string; id: string; details: Record<string, string>; practice: string | null };
type Place = { cell: string; seed: number; version: string; position?: number };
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

/** Someone who is about to begin a task. */
interface Newcomer {
  arrival: Arrival;
  /** Their last task, if that was in this browser. `bookmarks` has the last of each task of the present session. */
  previous?: { place: Place; ticket?: number; lastTrial: number; bookmarks: number[][] };
}

/** `is_back` says that they have consented, and have a task to go on to. */
type Prospects = { has_place: boolean; is_back?: boolean };

/** What the browser keeps beside the entries of the present task. */
interface Visit extends Newcomer {
  consented: string;
  place?: Place;
  ticket?: number; // on JATOS, which of its cell's
  scale: number; // real pixels in a centimetre, as last measured
  shownTrial?: number;
  typed?: string; // for the closing question
  draft?: { which: string; entered: Record<string, Entered> }; // of one try at a questionnaire
}

interface Admission {
  place: Place;
  ticket?: number;
  order_seed: number;
  script: Script;
  saved: number; // how many entries the host has
  bookmark: number[]; // of the last of them
  is_finished: boolean;
}

type Exit = { link: string; code: string };
type Receipt = Exit & { saved: number };

/** A method throws `Refusal` if the answer is no, and any other error if it is worth trying again. */
interface Host {
  name: string;
  /** The parameters of the participant's link. */
  open(idParameter: string): Promise<Record<string, string>>;
  /** Whether there is a place at the moment. Only `join` takes it. */
  prospectsOf(newcomer: Newcomer): Promise<Prospects>;
  join(visit: Visit, revision: string): Promise<Admission>;
  /** `isOnlyCopy` says that the browser could not store these entries. */
  send(parcel: Parcel, isOnlyCopy: boolean): Promise<Receipt>;
  leave(link: string): void;
}

interface Places {
  idle_minutes: number;
  exits: Record<string, Exit>[]; // of each session
  gaps: Gap[];
  keeps_absentees: boolean;
  attention_limit: number | null;
  cells: { name: string; version: string; wanted: number; sessions: number[]; tickets: Ticket[] }[];
}

type Ticket = { seed: number; tasks: { order_seed: number; script: string }[] };
/** Which of the `Places` someone has, and at which of their tasks they are. */
type Seat = { cell: number; ticket: number; position?: number };

/** One person in JATOS's batch session, which every participant can read. */
type Claim = Seat & {
  token: string;
  until: number;
  last_trial?: number; // when, if they have another task
  screened_out?: boolean;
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
