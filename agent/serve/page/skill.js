// One skill: whether it may be served, its versions, and a look at one of them.

import { ask, ofSkill } from './api.js';
import { blame } from './blame.js';
import { diff } from './diff.js';
import { h } from './dom.js';
import { atEachPlace, findingList, report, unexamined } from './findings.js';
import { blind, choices, given, heading, notice, older, paged, section, table } from './parts.js';
import { here, to } from './route.js';
import { change, followLink, grades, lineCounts, maker, source, standing, via } from './terms.js';
import { moment, number, short } from './words.js';

const VERSIONS_SHOWN = 15;

/** @param {Answer<Resolution>} answer */
function service({ value: r, error }) {
	if (error !== undefined)
		return blind(`whether it may be served is not known: ${error}`);
	if (!r || r.state === 'clear' || r.state === 'removed')
		return null;
	return notice(r.state === 'refused' || r.state === 'quarantined' ? 'bad' : 'warn',
		`${r.state[0].toUpperCase()}${r.state.slice(1)}:`, r.reason, '.');
}

/**
 * @param {Log} log
 * @param {number | undefined} chosen
 */
function versions(log, chosen) {
	return [
		h('ol.box.rows.versions', {}, log.versions.map(v => h('li', { 'data-key': v.seq }, h('a', {
			href: here({ version: v.version, page: null, line: null }),
			'aria-current': v.version === chosen && 'true',
		},
		h('span.spaced', {}, h('strong', {}, `@${v.version}`), change(v), lineCounts(v)),
		h('span.dim', {}, moment(v.time)),
		maker(v))))),
		older(log.next),
	];
}

/**
 * @param {string} path
 * @param {number} version
 */
function sources(path, version) {
	/** @type {Answer<Trace>} */
	const answer = ask(ofSkill(path, 'trace', version), {}, 'sources');

	return given(answer, t => t.sources.length
		? paged(t.sources, some => table('Sources', ['Source', 'Evidence', 'Lines.right', 'Through', ''],
			some.map(s => h('tr', {},
				h('td', {}, source(s.kind, s.locator), via(s)), h('td', {}, grades(s)),
				h('td.right', {}, number(s.lines)), h('td', {}, h('bdi', {}, s.via)),
				h('td', {}, followLink(s.kind, s.locator))))))
		: h('p.none', {}, 'No source was found for any line.'));
}

/**
 * @param {string} path
 * @param {Version} v
 * @param {string} tab
 */
function version(path, v, tab) {
	// A removal has no files, so the version before it stands in.
	const held = v.change === 'removed' || v.change === 'put-away' ? v.previous : v.version;
	const found = report(`${path}@${held}`), findings = found.value?.findings ?? [];
	/** @type {Record<string, () => Child>} */
	const tabs = {
		diff: () => diff(path, v.version),
		sources: () => sources(path, held),
		findings: () => given(found, r => [
			unexamined(r),
			findings.length ? findingList(findings)
				: !r.unexamined.length && h('p.none', {}, 'No open finding.'),
		]),
	};
	const remark = found.error !== undefined || found.value?.unexamined.length ? ' (?)'
		: findings.length ? ` (${number(findings.length)})` : '';

	return [
		h('div.tools', {},
			choices('Parts of the version', 'tab',
				[['', 'Blame'], ['diff', 'Diff'], ['sources', 'Sources'], ['findings', `Findings${remark}`]],
				{ page: null, line: null }),
			h('span.dim', {}, tab === 'diff' || held === v.version
				? `Version ${v.version}, ${v.change} ${moment(v.time)}`
				: `Version ${held}, the last before its removal`)),
		h('div.stack', { 'data-key': tab },
			Object.keys(tabs).includes(tab) ? tabs[tab]()
				: blame({ ...v, path }, held, atEachPlace(findings))),
	];
}

/**
 * @param {Route} route
 * @returns {Page}
 */
export function skill({ params }) {
	const path = params.path ?? '';
	/** @type {Answer<Log>} */
	const log = ask(ofSkill(path, 'log'), { limit: VERSIONS_SHOWN, cursor: params.cursor });
	/** @type {Answer<Log>} */
	const chosen = ask(ofSkill(path, 'log', params.version), { limit: 1 });
	/** @type {Answer<Resolution>} */
	const resolution = ask(ofSkill(path, 'resolve'));
	const v = chosen.value?.versions[0];
	const title = (v ?? log.value?.versions[0])?.skill ?? path.replace(/.*\//s, '');

	return {
		title,
		body: [
			heading(title, resolution.value?.state === 'removed' && standing('removed'),
				v && v.kind !== 'skill' && h('span.kind', {}, v.kind),
				h('bdi.dim', {}, short(v?.path ?? path)),
				v && h('a', { href: to('lineage', { source: path }) }, 'Lineage')),
			log.error === undefined ? [
				service(resolution),
				h('div.columns.narrow', {},
					given(chosen, () => v && version(path, v, params.tab ?? '')),
					h('aside', {}, section('Versions', given(log, value => versions(value, v?.version))))),
			] : given(log, () => null),
		],
	};
}
