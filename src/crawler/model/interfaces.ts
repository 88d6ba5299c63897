export type { Executor, MetaRefresh } from './executor.js';
export type { Claim, JobState, KeyValueState } from './job-state.js';
export type { Cache, CachedResponse, RequestRecord } from './response.js';
