// Records what TurboWarp's extensions report, for recorded.rs:
//
//     node record.js path/to/text.js path/to/utilities.js > recorded.jsonl
//
// A line is [opcode, [inputs], result]. A lone surrogate U+Dxxx is written as U+10Dxxx.
const fs = require('fs');

const extensions = [];
const Scratch = {extensions: {register: extension => extensions.push(extension)}, Cast: {toString: String}};
for (const file of process.argv.slice(2)) {
    new Function('Scratch', 'console', fs.readFileSync(file, 'utf8'))(Scratch, {error() {}});
}

const encodeLoneSurrogates = (_, value) => typeof value !== 'string' ? value :
    value.replace(/\p{Surrogate}/gu, unit => String.fromCodePoint(0x100000 + unit.charCodeAt(0)));

/** Runs a block on every combination of the inputs. `thrown` is the result recorded for an exception. */
function record(opcode, choices, thrown = '') {
    const extension = extensions.find(candidate => opcode in candidate);
    const combinations = Object.entries(choices).reduce(
        (partial, [name, values]) => partial.flatMap(inputs => values.map(value => ({...inputs, [name]: value}))), [{}]);
    for (const inputs of combinations) {
        let randomCallCount = 0;
        Math.random = () => randomCallCount++ % 4 / 4;
        let result = thrown;
        try {
            result = extension[opcode]({...inputs});
        } catch {}
        console.log(JSON.stringify([opcode, Object.values(inputs), result], encodeLoneSurrogates));
    }
}

const texts = ['', 'apple', 'Hello World', 'Hi. There you', 'hi! it\'s ME.no?  yes.', ' a  b\tc_d ', 'camelCase',
    'éß İǆ élan', 'ΟΔΟΣ ΑΣ\ud800Σ', '𐐨a😀\udc00\ud83d', '\ufeff\u0085x\u00a0\u2028'];
const cases = ['lowercase', 'uppercase', 'mixedcase', 'titlecase', 'exacttitlecase', 'randomcase', 'sentencecase',
    'camelcase', 'Lowercase'];
const bounds = [-9, -1.5, -0.5, 1, 2.9, 4, 1e30];
record('letters_of', {STRING: ['ab😀ef'], LETTER1: bounds, LETTER2: bounds});
record('letters', {STRING: ['ab😀ef'], START: bounds, END: bounds});
record('repeat', {STRING: ['', 'ab'], REPEAT: [-1, -0.5, 0, 2.9]});
record('unicodeof', {STRING: texts});
record('reverse', {STRING: texts});
record('trim', {STRING: ['', '  ', texts[5], texts[10]], METHOD: ['start', 'end', 'both', 'other']});
record('isCase', {STRING: texts, TEXTCASE: cases}, false);
record('toCase', {STRING: texts, TEXTCASE: cases});
record('posWith', {STRING: ['abc'], POSITION: ['starts', 'ends', ''], SUBSTRING: ['', 'a', 'A', 'bc']});

const wholes = ['', 'aAa.b.', 'İſKkµΜs😀'];
const parts = ['', 'a', 'AA', '.', 'k', 'S', 'μ', '\ud83d'];
record('indexof', {STRING: wholes, SUBSTRING: parts});
record('count', {STRING: wholes, SUBSTRING: parts});
record('split', {STRING: wholes.slice(1), SPLIT: parts, ITEM: [0, 1, 1.5, 2, 3]});
record('replace', {STRING: wholes, SUBSTRING: parts, REPLACE: ['-', '[$`|$&|$\'|$$|$1|$<a>]$']});

const regexes = ['', '.', 'a*', '^\\w', '(a)|(B)', '(?<x>a)(b)?', '(?<=a).', '\\p{Lu}', '😀+', '[^a]\\b', 'K|é', '(.)\\1'];
const searched = {STRING: ['aab\nB😀😀Ék'], REGEX: regexes, FLAGS: ['', 'gi', 'gms', 'giu', 'gv', 'gy']};
record('replaceRegex', {...searched, REPLACE: ['<$0$1$02$20$3$<x>$<y>$<>']});
record('countRegex', searched);
record('matchRegex', {...searched, FLAGS: ['', 'u'], ITEM: [1, 2]});
record('matchRegexJSON', {...searched, REGEX: ['[^]', 'z', '('], FLAGS: ['', 'u']});
const doubtful = {STRING: ['ba{'], REGEX: ['a', '(', 'a{', '\\-'], FLAGS: ['', 'y', 'u', 'd', 'gg', 'uv', 'x']};
record('testRegex', doubtful);
record('replaceRegex', {...doubtful, REPLACE: ['-']});

record('parseJSON', {
    PATH: ['', '/', '/a/', 'a//', 'a/1', 'a/01', 'a/length', 'a/0/1', 'b', '%C3%a9%2f', '%C3', '%', 'toString'],
    JSON_STRING: [
        '{"b": 1, "a": ["x😀", 1e999, -0, 1.50e21, true, null, {}], "10": 0, "2": [ ], "b": 1E-7, "é/": false}',
        ' {"a": "\\ud83d\\u0001\\n\\/\\"\\\\"} ',
        'null'
    ]
});
record('parseJSON', {PATH: [''], JSON_STRING: ['', '[1,']});
