import { initGraphQLTada } from "gql.tada";
import type { introspection } from "./schema";

/** Parses an operation, and infers the types of its variables and result from the schema. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: {
    ID: string;
    Time: string;
    Date: string;
    Cursor: string;
    Int64: number;
    JSONObject: Record<string, unknown>;
  };
}>();

export type { ResultOf, TadaDocumentNode as Operation } from "gql.tada";

export type Role = ReturnType<typeof graphql.scalar<"Role">>;
export type PlatformRole = ReturnType<typeof graphql.scalar<"PlatformRole">>;
export type Scope = ReturnType<typeof graphql.scalar<"Scope">>;
export type LinkState = ReturnType<typeof graphql.scalar<"LinkState">>;
export type BlockReason = ReturnType<typeof graphql.scalar<"BlockReason">>;
export type ClickDimension = ReturnType<typeof graphql.scalar<"ClickDimension">>;
export type ClickInterval = ReturnType<typeof graphql.scalar<"ClickInterval">>;
export type LinkSort = ReturnType<typeof graphql.scalar<"LinkSort">>;

/** Every mutation's payload selects this, so that a form can show each error by its field. */
export const Problem = graphql(`fragment Problem on UserError { code field message }`);
