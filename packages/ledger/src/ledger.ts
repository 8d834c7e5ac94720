import { type Database, EarmarkError, type Operation, type Topic } from "@earmark/ports";
import { Accounts } from "./accounts.ts";
import type { Change } from "./change.ts";
import { Hold, type HoldOptions } from "./hold.ts";
import { type Commit, Journal, type Stored } from "./journal.ts";
import { Keeper } from "./keeper.ts";
import { type DueOptions, dueRuns, findSummary, type ListOptions, listRuns, type RunSummary } from "./listing.ts";
import { type Cleanup, type PruneOptions, pruneRuns } from "./prune.ts";
import { Run } from "./run.ts";
import { ledgerSchema } from "./schema.ts";
import type { Entry, Rules, RunState } from "./state.ts";
import { Bell } from "./timers.ts";
import { DEFAULT_DRAIN_MS, type WorkQueue } from "./work.ts";

export const READY: readonly Topic[] = ["ready"];
const CONTROL: readonly Topic[] = ["ready", "control"];
const FOLLOW_MS = 50;
const RECONNECT_GRACE_MS = 5_000;

export interface LedgerOptions {
  /** How long an owner may go silent before workers that opted in take over. Default 30 seconds. */
  readonly leaseMs?: number | undefined;
}

/** One kind of run on one database: the base that both stores are built on. */
export class Ledger<S extends RunState, E extends Entry> {
  readonly database: Database;
  readonly journal: Journal<S, E>;
  readonly accounts: Accounts;
  readonly #keeper: Keeper;
  readonly #closing = new AbortController();
  #busy = 0;
  #idle: (() => void) | undefined;
  #drained: Promise<void> | undefined;

  private constructor(database: Database, rules: Rules<S, E>, leaseMs: number) {
    this.database = database;
    this.journal = new Journal(rules, leaseMs);
    this.accounts = new Accounts(database);
    this.#keeper = new Keeper(database, leaseMs);
  }

  static async open<S extends RunState, E extends Entry>(
    database: Database,
    rules: Rules<S, E>,
    { leaseMs = 30_000 }: LedgerOptions = {},
  ): Promise<Ledger<S, E>> {
    if (!Number.isInteger(leaseMs) || leaseMs < 30 || leaseMs > 86_400_000) {
      throw new EarmarkError("INVALID_REQUEST", "leaseMs must be a whole number from 30 to 86400000.");
    }
    await database.migrate(ledgerSchema);
    return new Ledger(database, rules, leaseMs);
  }

  /** Keeps a stored run in memory for further commits. */
  attach(stored: Stored<S>): Run<S, E> {
    return new Run(this.database, this.journal, stored);
  }

  load(id: string): Promise<Stored<S>> {
    return this.database.read(() => this.journal.load(id));
  }

  hold(run: Run<S, E>, options: HoldOptions): Hold<S, E> {
    return new Hold(this.#keeper, run, options);
  }

  /** A controller's change, from any process. The run's owner and the workers are told. */
  control(id: string, decide: (change: Change<S, E>, stored: Stored<S>) => void): Promise<S> {
    const operation = (now: number): Operation<S> =>
      // biome-ignore lint/correctness/useYield: a pure rule is an operation with no statements
      this.journal.change(id, now, function* (change, stored) {
        decide(change, stored);
        return change.state;
      });
    return this.database.write(operation, { announce: CONTROL });
  }

  list(options: ListOptions = {}): Promise<RunSummary[]> {
    return this.database.read(() => listRuns(this.journal.rules.kind, options));
  }

  summary(id: string): Promise<RunSummary | undefined> {
    return this.database.read(() => findSummary(this.journal.rules.kind, id));
  }

  commits(id: string, after = 0): Promise<Commit<E>[]> {
    const { journal } = this;
    return this.database.read(function* () {
      return yield* journal.commitsAfter(yield* journal.keyOf(id), after);
    });
  }

  /** A run's commits from the first, then new ones from any process, until the signal aborts or the ledger closes. */
  async *follow(id: string, signal?: AbortSignal): AsyncGenerator<readonly Commit<E>[]> {
    const ended = AbortSignal.any([this.#closing.signal, ...(signal ? [signal] : [])]);
    const bell = new Bell();
    ended.addEventListener("abort", bell.ring);
    let version = 0;
    try {
      while (!ended.aborted) {
        bell.reset();
        const commits = await this.commits(id, version);
        version += commits.length;
        if (commits.length > 0) yield commits;
        await bell.wait(Date.now() + FOLLOW_MS);
      }
    } finally {
      ended.removeEventListener("abort", bell.ring);
    }
  }

  /** The workers' view, around the store's own way of serving one run. */
  queue(serve: WorkQueue["serve"]): WorkQueue {
    const { kind } = this.journal.rules;
    const { database } = this;
    const graceMs = Math.min(this.journal.leaseMs, RECONNECT_GRACE_MS);
    // An outage lapses every lease, and the owners may be holding results. They get time to come back first.
    const patiently = <T extends Pick<DueOptions, "takeOver">>(options: T): T =>
      database.now() < (database.recoveredAt?.() ?? 0) + graceMs ? { ...options, takeOver: false } : options;
    return {
      kind,
      serve: (id, options) => serve(id, patiently(options)),
      now: this.#keeper.now,
      closing: this.#closing.signal,
      due: (options) => this.database.read((now) => dueRuns(kind, now, patiently(options))),
      watch: (listener) => this.database.watch("ready", listener),
    };
  }

  /** Deletes old runs that nobody owns, and returns how many went. */
  prune(options: PruneOptions, cleanup: Cleanup<S> = {}): Promise<number> {
    return pruneRuns(this.database, this.journal, options, cleanup);
  }

  /** Runs work that `drain` must wait for. */
  async track<T>(activity: () => Promise<T>): Promise<T> {
    if (this.#keeper.closing) throw new EarmarkError("STORE_CLOSED", "The store is closed.");
    this.#busy++;
    try {
      return await activity();
    } finally {
      if (--this.#busy === 0) this.#idle?.();
    }
  }

  /** Ends workers and followers, and waits for owners to leave their runs resumable. It does not close the database. */
  drain(drainMs: number = DEFAULT_DRAIN_MS): Promise<void> {
    this.#drained ??= new Promise((resolve) => {
      this.#keeper.closing = true;
      this.#closing.abort();
      this.#keeper.reviewAll();
      if (this.#busy === 0) return resolve();
      const timer = setTimeout(() => {
        this.#keeper.outOfTime = true;
        this.#keeper.reviewAll();
      }, drainMs);
      this.#idle = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    return this.#drained;
  }
}
