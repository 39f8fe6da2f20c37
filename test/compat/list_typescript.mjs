// Prints the listing of what TypeScript modules export. Takes their files.

import { createRequire } from "node:module";
import { basename } from "node:path";

const ts = createRequire(new URL("../../sdk/typescript/", import.meta.url))("typescript");
const files = process.argv.slice(2);
const program = ts.createProgram(files, { module: ts.ModuleKind.NodeNext, target: ts.ScriptTarget.ES2023, types: [] });
const checker = program.getTypeChecker();
const lines = [];
/** What two modules export is listed under the first. @type {Map<object, string>} */
const listed = new Map();

/** @type {(type: object) => string} */
const text = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);

/** @type {(path: string, module: object) => void} */
function addModule(path, module) {
  for (const exported of checker.getExportsOfModule(module)) {
    const subject = `${path}.${exported.name}`;
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    lines.push(subject);
    if (listed.has(symbol)) {
      lines.push(`${subject} is ${listed.get(symbol)}`);
      continue;
    }
    listed.set(symbol, subject);
    if (symbol.flags & ts.SymbolFlags.Module) addModule(subject, symbol);
    else if (symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) addMembers(subject, symbol);
    else if (symbol.flags & ts.SymbolFlags.TypeAlias) addMembers(subject, symbol);
    else addValue(subject, checker.getTypeOfSymbol(symbol));
  }
}

/** @type {(path: string, symbol: object) => void} */
function addMembers(path, symbol) {
  const type = checker.getDeclaredTypeOfSymbol(symbol);
  for (const base of type.getBaseTypes() ?? []) lines.push(`${path} extends ${text(base)}`);
  for (const signature of checker.getTypeOfSymbol(symbol).getConstructSignatures()) addCall(`${path}.constructor`, signature);
  for (const member of type.getProperties()) {
    const [declaration] = member.declarations;
    if (program.isSourceFileDefaultLibrary(declaration.getSourceFile())) continue;
    if (member.name.startsWith("#") || ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.NonPublicAccessibilityModifier) continue;
    addValue(`${path}.${member.name}`, checker.getTypeOfSymbol(member));
    // Programs write options and inputs, and only read the rest.
    if (/(Options|Input|Request|Scope)$/.test(path) && !(member.flags & ts.SymbolFlags.Optional)) {
      lines.push(`${path} requires ${member.name}`);
    }
  }
}

/** @type {(path: string, type: object) => void} */
function addValue(path, type) {
  const signatures = type.getCallSignatures();
  if (signatures.length === 0) addType(`${path} is`, type);
  for (const signature of signatures) addCall(path, signature);
}

/** A union has a line for each of its types, so that it can grow. @type {(prefix: string, type: object) => void} */
function addType(prefix, type) {
  const union = type.isUnion() && !(type.flags & ts.TypeFlags.Boolean);
  for (const each of union ? type.types : [type]) {
    const nameless = (each.isIntersection() || each.symbol?.name === "__type") && !each.aliasSymbol;
    const members = nameless ? each.getProperties() : [];
    if (members.length === 0) lines.push(`${prefix} ${text(each)}`);
    for (const member of members) addType(`${prefix} an object whose ${member.name} is`, checker.getTypeOfSymbol(member));
  }
}

/** @type {(path: string, signature: object) => void} */
function addCall(path, signature) {
  lines.push(path, `${path} returns ${text(signature.getReturnType())}`);
  signature.parameters.forEach((parameter, index) => {
    addType(`${path} takes as argument ${index + 1}`, checker.getTypeOfSymbol(parameter));
    if (!checker.isOptionalParameter(parameter.valueDeclaration)) lines.push(`${path} requires argument ${index + 1}`);
  });
}

for (const file of files) addModule(basename(file, ".ts"), checker.getSymbolAtLocation(program.getSourceFile(file)));
console.log(lines.join("\n"));
