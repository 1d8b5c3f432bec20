// Formats the Rust, TypeScript and JavaScript.
import { binOf, run, SCRIPTS } from './lib/project.mjs';

run('cargo', ['fmt', '--all']);
run(process.execPath, [binOf('oxfmt'), SCRIPTS]);
