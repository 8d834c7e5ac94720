import type { Query, SqlValue, Statement, StatementResult } from "@earmark/ports";
import type { Connection } from "./connection.ts";

const ROWS_PER_INSERT = 16;
const VALUES = /(?<=^insert into .* values )\([?, ]+\)/;
const NO_VALUES: readonly SqlValue[] = [];
const IGNORED: StatementResult = { rows: [], changes: 0 };

/** The form of each blind query that inserts many rows at once, or null if it is no plain insert. */
const bulkForms = new WeakMap<Query, string | null>();

function bulkFormOf(query: Query): string | null {
  let form = bulkForms.get(query);
  if (form === undefined) {
    form = VALUES.test(query.text)
      ? query.text.replace(VALUES, (row) => Array(ROWS_PER_INSERT).fill(row).join(", "))
      : null;
    bulkForms.set(query, form);
  }
  return form;
}

/** Holds back a group's blind inserts and sends them many rows to a statement, before anything that could see them. */
export class HeldInserts {
  readonly #connection: Connection;
  #query: Query | undefined;
  #rows: (readonly SqlValue[])[] = [];
  #held = 0;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Rises with every write, sent or held. */
  get writes(): number {
    return this.#connection.writes + this.#held;
  }

  readonly performInTurn = (statement: Statement): StatementResult => {
    this.send();
    return this.#connection.perform(statement);
  };

  /** For operations that each name the one row that they touch, so that their updates need not see held inserts. */
  readonly performIndependently = (statement: Statement): StatementResult => {
    const { query, params } = statement;
    if (!query.blind || bulkFormOf(query) === null) {
      return this.#connection.isPlainWrite(query.text)
        ? this.#connection.perform(statement)
        : this.performInTurn(statement);
    }
    if (query !== this.#query) this.send();
    this.#query = query;
    this.#rows.push(params);
    this.#held++;
    return IGNORED;
  };

  send(): void {
    const [query, rows] = [this.#query, this.#rows];
    if (!query) return;
    this.#query = undefined;
    this.#rows = [];
    let sent = 0;
    for (; sent + ROWS_PER_INSERT <= rows.length; sent += ROWS_PER_INSERT) {
      const params = NO_VALUES.concat(...rows.slice(sent, sent + ROWS_PER_INSERT));
      this.#connection.execute(bulkFormOf(query) as string, params);
    }
    for (; sent < rows.length; sent++) this.#connection.execute(query.text, rows[sent]);
  }
}
