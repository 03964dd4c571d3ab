// Bundles the declarations that src/index.ts needs into one file without imports. Types that are derived from
// values, such as those of the zod schemas, are expanded, so that users need none of the build's dependencies.

import { dirname, resolve } from 'node:path';
import { format } from 'prettier';
import ts from 'typescript';

const getName = (statement) => statement.name?.text;

export async function bundleDeclarations(entryPath) {
  const { options } = ts.parseJsonConfigFileContent(
    ts.readConfigFile('tsconfig.json', ts.sys.readFile).config,
    ts.sys,
    '.',
  );
  const program = ts.createProgram([entryPath], {
    ...options,
    noEmit: false,
    declaration: true,
    stripInternal: true,
    noCheck: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const emittedFiles = new Map();
  /** The path and the text of each bundled declaration, by name. */
  const declarations = new Map();

  function emitFile(path) {
    const onEmit = (_, text) =>
      emittedFiles.set(path, ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
    if (!emittedFiles.has(path)) program.emit(program.getSourceFile(path), onEmit, undefined, true);
    return emittedFiles.get(path);
  }

  const resolveModule = (fromPath, { text }) =>
    ['.ts', '/index.ts'].map((suffix) => resolve(dirname(fromPath), text + suffix)).find(ts.sys.fileExists);

  function expandAlias(path, name) {
    const type = checker.getTypeAtLocation(
      program.getSourceFile(path).statements.find((statement) => getName(statement) === name),
    );
    const flags =
      ts.TypeFormatFlags.NoTruncation |
      ts.TypeFormatFlags.InTypeAlias |
      ts.TypeFormatFlags.MultilineObjectLiterals;
    return `type ${name} = ${checker.typeToString(type, undefined, flags)};`;
  }

  /** Adds the declaration that `name` refers to in the file at `path`, and all that it refers to in turn. */
  function addDeclaration(path, name) {
    const { statements } = emitFile(path);
    const statement = statements.find((candidate) => getName(candidate) === name);
    if (!statement) {
      const importStatement = statements.find(({ importClause }) =>
        importClause?.namedBindings.elements?.some((element) => getName(element) === name),
      );
      // A name that is neither declared nor imported is a global or a type parameter.
      if (importStatement) addDeclaration(resolveModule(path, importStatement.moduleSpecifier), name);
      return;
    }
    const existingPath = declarations.get(name)?.path;
    if (existingPath && existingPath !== path)
      throw new Error(`${existingPath} and ${path} both declare ${name}.`);
    if (existingPath) return;
    if (ts.isTypeAliasDeclaration(statement) && /\btypeof\b/.test(statement.type.getText())) {
      declarations.set(name, { path, text: expandAlias(path, name) });
      return;
    }
    declarations.set(name, {
      path,
      text: statement
        .getFullText()
        .replace(/^export /m, '')
        .trim(),
    });
    (function visit(node) {
      const reference = ts.isTypeReferenceNode(node)
        ? node.typeName
        : ts.isExpressionWithTypeArguments(node) && node.expression;
      if (reference) addDeclaration(path, reference.text);
      ts.forEachChild(node, visit);
    })(statement);
  }

  const exports = emitFile(resolve(entryPath)).statements.flatMap(({ exportClause, moduleSpecifier }) =>
    exportClause.elements.map((element) => {
      addDeclaration(resolveModule(entryPath, moduleSpecifier), (element.propertyName ?? element.name).text);
      return element.getText().replace(/^type /, '');
    }),
  );
  const bundle = `${[...declarations.values()].map(({ text }) => text).join('\n\n')}\n\nexport { ${exports.join(', ')} };\n`;
  return format(bundle, { parser: 'typescript', singleQuote: true, printWidth: 110 });
}
