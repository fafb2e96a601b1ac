// The state of the chain and of coverage.

import { ask } from './api.js';
import { h } from './dom.js';
import { again, badge, command, given, notice, section } from './parts.js';
import { to } from './route.js';
import { skillLink } from './terms.js';
import { count, hour, moment, short } from './words.js';

const SHOWN = 5;

/** @param {Gap} gap */
function gapText(gap) {
	return gap.path ? `${short(gap.path)}: ${gap.detail}` : gap.detail;
}

/**
 * What limits the record now, as labels and causes.
 * @param {Status} s
 */
function warnings(s) {
	/** @type {[string, Child][]} */
	const all = s.refused.map(r => ['revoked', [skillLink(r), ` is still in service: ${r.reason}`]]);

	for (const r of s.unresolved)
		all.push(['unresolved', [skillLink(r), ` is in service: ${r.reason}`]]);
	for (const r of s.readers.filter(each => each.blind))
		all.push(['blind', `the ${r.harness} reader cannot make sense of ${short(r.transcript)}`]);
	if (s.unfinished)
		all.push(['unfinished', `${s.unfinished.action} ${s.unfinished.subject} has not ended; ` +
			"if it was cut short, 'skilltrail sync' finishes it"]);
	if (s.uncovered)
		all.push(['uncovered',
			`${count(s.uncovered, 'skill')} last seen under a root that is no longer set`]);
	if (s.unreadable_lines)
		all.push(['skipped', `${count(s.unreadable_lines, 'transcript line')} held no JSON object`]);
	if (s.key.fault)
		all.push(['key', `the fingerprint key is ${s.key.fault}; 'skilltrail sync' replaces it`]);
	if (s.key.replacements)
		all.push(['key', 'the fingerprint key was lost, and has been replaced']);
	return all.concat(s.notices.map(gap => [gap.cause, gapText(gap)]));
}

/** @returns {Answer<Verdict>} */
function verdict() {
	return ask('verify');
}

/**
 * For the top of every page.
 * @param {Status} s
 * @param {boolean} live whether new entries reach the page
 */
export function pulse(s, live) {
	const n = warnings(s).length;

	return [
		n > 0 && h('a', { href: to('') }, badge('warn', count(n, 'warning'))),
		s.watching ? badge('good', 'Watching') : badge('bad', 'Not watching'),
		live ? s.watching && badge('plain', 'Live') : badge('warn', 'Not live'),
	];
}

/**
 * What casts doubt on every other answer.
 * @param {Status} s
 */
export function alarms(s) {
	const v = verdict().value;

	return h('div.stack.alarms', {},
		v && v.state !== 'INTACT' && v.state !== 'EMPTY' &&
			notice('bad', `The record is ${v.state.toLowerCase()}:`, v.reason,
				'. What this page shows may be false.'),
		!s.watching && s.entries > 0 && notice('warn',
			s.pid ? 'The watcher is not recording.' : 'The watcher is not running.',
			s.looked && `The record is as of ${moment(s.looked)}. `,
			h('code', {}, s.pid ? 'skilltrail status' : 'skilltrail watch'),
			s.pid ? ' says more.' : ' starts it.'));
}

/** @param {Status} s */
function chain(s) {
	const answer = verdict();

	return section('Chain', given(answer, v => {
		const intact = v.state === 'INTACT', newer = s.entries - v.entries;
		const tone = !intact ? v.state === 'EMPTY' ? 'warn' : 'bad' : newer > 0 ? 'plain' : 'good';

		return [
			h('p', {}, badge(tone, v.state.toLowerCase()),
				' ', intact ? count(v.entries, 'entry', 'entries') : v.reason,
				answer.time && h('span.dim', {}, `, at ${hour(answer.time)}`)),
			(intact || v.state === 'EMPTY') && newer > 0 &&
				h('p', {}, `${count(newer, 'newer entry is', 'newer entries are')} not checked yet.`),
			v.keys_lost > 0 && h('p', {}, 'The signing key was lost, and has been replaced.'),
			v.forgotten > 0 && h('p', {}, `${count(v.forgotten, 'stored file')} erased by request.`),
			intact && h('p.dim', {}, 'Checked against itself. Only a checkpoint that was kept ' +
				'elsewhere shows that it was not rewritten.'),
		];
	}), h('p', {}, again('verify', 'Verify again')));
}

/**
 * @param {Child[]} items
 * @param {number} total
 */
function some(items, total = items.length) {
	return h('ul.plain', {}, items.slice(0, SHOWN).map(item => h('li', {}, item)),
		total > SHOWN && h('li.dim', {}, `and ${total - SHOWN} more: `,
			h('code', {}, 'skilltrail status --all')));
}

/** @param {Status} s */
function coverage(s) {
	const roots = s.roots.filter(root => root.exists), absent = s.roots.length - roots.length;
	/** @type {(name: string, value: string) => Child} */
	const fact = (name, value) => h('div', {}, h('dt', {}, name), h('dd', {}, value));

	return section('Coverage',
		h('p', {}, s.watching && s.since
			? `Watching since ${moment(s.since)}, by ${s.backend}.`
			: 'Changes are not being recorded.'),
		s.history_read < 100 && h('p', {}, `${s.history_read}% of past sessions have been read.`),
		s.backlog > 0 && h('p', {}, `${count(s.backlog, 'version is', 'versions are')} not attributed yet.`),
		h('dl.facts', {},
			roots.map(root => fact(short(root.path), count(root.skills, 'skill'))),
			s.readers.map(r => fact(r.harness, count(r.transcripts, 'transcript')))),
		absent > 0 && h('p.dim', {}, `${count(absent, 'other root is', 'other roots are')} not there yet.`));
}

/** @param {Status} s */
export function health(s) {
	const limits = warnings(s);

	return h('aside.stack.health', { 'aria-label': 'The record' },
		limits.length > 0 && section('Warnings',
			some(limits.map(([label, text]) => [badge('warn', label), ' ', text]))),
		chain(s),
		coverage(s),
		s.gaps > 0 && section('Gaps', some(s.recent_gaps.map(gap =>
			[h('div.dim', {}, gap.time && moment(gap.time)), gapText(gap)]), s.gaps)),
		s.revocations.length > 0 && section('Revocations', some(s.revocations.map(r => [
			r.kind === 'containing' && [h('span.kind', {}, r.kind), ' '],
			h('bdi.locator', {}, short(r.source)),
			h('div.dim', {}, revocationLink(r), `, ${r.mode}, ${moment(r.time)}`),
		]))));
}

/**
 * A text whose secret is masked cannot be searched for again.
 * @param {Status['revocations'][number]} r
 */
function revocationLink(r) {
	const name = `Revocation ${r.id}`;
	const named = r.kind === 'containing'
		? { containing: r.source, ignore_case: r.ignore_case && 'true' } : { source: r.source };

	return named.containing?.includes('REDACTED') ? name
		: h('a', { href: to('lineage', { ...named, mode: r.mode !== 'balanced' && r.mode }) }, name);
}

/**
 * What to do when no skill is on record.
 * @param {Status} s
 */
export function firstSteps(s) {
	return s.watching
		? ['The watcher has found no folder with a SKILL.md. One that appears is shown here at once.',
			'This lists the places that are watched:', command('skilltrail status --all')]
		: ['Start the watcher. It records the skills that you have, and then each change to them.',
			command('skilltrail watch')];
}
