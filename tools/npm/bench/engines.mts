/** Each engine turns a manifest's bytes into a JavaScript object, or gives nothing if the manifest fails. */

import { DstluaError, run } from "dstlua";
import fengari from "fengari";
import { LuaFactory } from "wasmoon";

export type Engine = (source: Uint8Array) => unknown;

/** The peers keep one state and get a new environment for each manifest, which is their quickest way. */
const NEW_ENVIRONMENT = `function()
  return { locale = "en", folder_name = "workshop-1", ChooseTranslationTable = function(t) return t.en or t[1] end }
end`;
const MAX_DEPTH = 64;
const utf8 = new TextDecoder();

export function withDstlua(source: Uint8Array): unknown {
  try {
    return run(source, { fileName: "modinfo.lua", folderName: "workshop-1" });
  } catch (error) {
    if (error instanceof DstluaError && error.kind !== "crash") return undefined;
    throw error;
  }
}

export function withFengari(): Engine {
  const { lua, lauxlib, lualib, to_luastring: toBytes } = fengari;
  const state = lauxlib.luaL_newstate();
  lualib.luaL_openlibs(state);
  lauxlib.luaL_dostring(state, toBytes(`return ${NEW_ENVIRONMENT}`));

  function top(depth: number): unknown {
    const type = lua.lua_type(state, -1);
    if (type === lua.LUA_TSTRING) return utf8.decode(lua.lua_tostring(state, -1));
    if (type === lua.LUA_TNUMBER) return lua.lua_tonumber(state, -1);
    if (type === lua.LUA_TBOOLEAN) return lua.lua_toboolean(state, -1);
    if (type !== lua.LUA_TTABLE || depth > MAX_DEPTH) return null;
    lua.lua_checkstack(state, 4);
    const table: unknown[] | Record<string, unknown> = lua.lua_rawlen(state, -1) > 0 ? [] : {};
    for (lua.lua_pushnil(state); lua.lua_next(state, -2); ) {
      const value = top(depth + 1);
      lua.lua_pop(state, 1);
      if (Array.isArray(table)) table.push(value);
      else table[String(top(depth + 1))] = value;
    }
    return table;
  }

  return (source) => {
    lua.lua_settop(state, 1);
    lua.lua_pushvalue(state, 1);
    lua.lua_call(state, 0, 1);
    if (lauxlib.luaL_loadbuffer(state, source, source.length, toBytes("=modinfo"))) return undefined;
    lua.lua_pushvalue(state, 2);
    lua.lua_setupvalue(state, -2, 1);
    return lua.lua_pcall(state, 0, 0, 0) ? undefined : top(0);
  };
}

export async function withWasmoon(): Promise<Engine> {
  const engine = await new LuaFactory().createEngine({ enableProxy: false });
  const evaluate = engine.doStringSync(`local new_environment = ${NEW_ENVIRONMENT}
    return function(source)
      local environment = new_environment()
      local chunk = load(source, "=modinfo", "t", environment)
      if not (chunk and pcall(chunk)) then return nil end
      for key, value in pairs(environment) do
        if type(value) == "function" then environment[key] = nil end
      end
      return environment
    end`) as (source: string) => unknown;
  return (source) => evaluate(utf8.decode(source));
}
