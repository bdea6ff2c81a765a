/** The part of fengari that the comparison uses; it ships no types. */
declare module "fengari" {
  type State = object;
  const fengari: {
    to_luastring: (text: string) => Uint8Array;
    lualib: { luaL_openlibs(state: State): void };
    lauxlib: {
      luaL_newstate(): State;
      luaL_dostring(state: State, source: Uint8Array): number;
      luaL_loadbuffer(state: State, source: Uint8Array, length: number, name: Uint8Array): number;
    };
    lua: Record<`LUA_T${"STRING" | "NUMBER" | "BOOLEAN" | "TABLE"}`, number> &
      Record<
        `lua_${"type" | "tonumber" | "checkstack" | "rawlen" | "pushnil" | "next" | "pop"}`,
        (state: State, ...numbers: number[]) => number
      > &
      Record<
        `lua_${"settop" | "pushvalue" | "call" | "pcall" | "setupvalue"}`,
        (state: State, ...numbers: number[]) => number
      > & {
        lua_tostring(state: State, index: number): Uint8Array;
        lua_toboolean(state: State, index: number): boolean;
      };
  };
  export default fengari;
}
