// From a source to the skills that descend from it.

import { ask } from './api.js';
import { h } from './dom.js';
import { drawGraph } from './graph.js';
import {
	badge, blind, empty, filter, filtered, given, grouped, heading, paged, section, table, toggle,
} from './parts.js';
import { fates, preview, revocation } from './revocation.js';
import { EVIDENCE, evidence, followLink, grades, skillLink, source, standing } from './terms.js';
import { count, number } from './words.js';

/**
 * @param {Graph} graph
 * @param {Status} status
 */
function sources({ nodes, edges }, status) {
	const revoked = new Map(status.revocations.filter(r => r.kind !== 'containing')
		.map(r => [r.source, r.mode]));
	const all = Array.from(grouped(edges, e => `${e.from}`).values(),
		out => ({ node: nodes[out[0].from], out })).sort((a, b) => b.out.length - a.out.length);
	/** @param {{node: Vertex, out: Edge[]}} item */
	const row = ({ node, out }) => h('tr', { 'data-key': `${node.kind} ${node.label}` },
		h('td', {}, source(node.kind, node.label), ' ',
			revoked.has(node.label) && badge('bad', `revoked, ${revoked.get(node.label)}`)),
		h('td.right', {}, number(out.length)),
		h('td.wide', {}, h('span.spaced', {}, Object.keys(EVIDENCE)
			.filter(name => out.some(e => e.evidence === name)).map(evidence))),
		h('td', {}, followLink(node.kind, node.path ?? node.label)));

	if (!all.length)
		return empty('No source is known for any line yet',
			'Sources appear when an agent reads something, and then writes it into a skill.');
	return section('Sources that skills hold now',
		h('div.tools', {}, filter('Filter the sources')),
		paged(filtered(all, ({ node }) => [node.kind, node.label]), some =>
			table('Sources', ['Source', 'Taken by.right', 'Evidence.wide', ''], some.map(row))));
}

/**
 * @param {Descendant} d
 * @param {Fate | undefined} fate
 */
function heir(d, fate) {
	const [first] = d.ranges;

	return h('tr', { 'data-key': d.path },
		h('td', {}, skillLink(d, { version: d.version, file: first?.file, line: first?.line })),
		h('td.nowrap', {}, d.holds === 'now' ? 'now' : h('span.dim', {}, 'once'),
			h('span.dim.wide', {}, `, ${count(d.lines, 'line')}`)),
		h('td', {}, grades(d)),
		h('td.right.wide', {}, d.hops),
		h('td', {}, fate ? [badge(fate.tone, fate.text), fate.error && h('div', {}, fate.error)]
			: d.removed && standing('removed')));
}

/**
 * @param {Named} named
 * @param {Route['params']} params
 */
function descent(named, { mode, weak }) {
	/** @type {Answer<Descent>} */
	const found = ask('descendants', { ...named, weak }, 'descendants');
	/** @type {Answer<Graph> | null} */
	const graph = named.source ? ask('graph', { ...named, weak }) : null;
	const byPath = new Map(fates(preview(named, mode).value).map(fate => [fate.path, fate]));

	return given(found, d => [
		d.blind && blind(d.cause),
		graph && given(graph, g => g.nodes.length > 0 && drawGraph(g, byPath)),
		h('div.columns.even', {},
			section('Descendants', d.descendants.length
				? paged(d.descendants, some => table('Descendants',
					['Skill', 'Holds it', 'Evidence', 'Hops.right wide', 'If revoked'],
					some.map(each => heir(each, byPath.get(each.path)))))
				: h('p.none', {}, d.blind ? 'None was found in the part that could be searched.'
					: ['No skill is known to descend from ', source(d.source.kind, d.source.label), '.'])),
			section('Revocation', revocation(named, mode))),
	]);
}

/**
 * @param {Route} route
 * @param {Status} status
 * @returns {Page}
 */
export function lineage({ params }, status) {
	const { source: name, containing, ignore_case: anyCase } = params;
	const named = name ? { source: name } : containing && { containing, ignore_case: anyCase };

	return {
		title: name ? `Lineage of ${name}` : 'Lineage',
		body: [
			heading('Lineage', h('span.dim', {}, 'Where a source went, and what revoking it would do')),
			h('form.tools', { role: 'search' },
				h('input.long', {
					name: 'source', value: name ?? '', 'aria-label': 'Source', autocomplete: 'off',
					spellcheck: 'false', placeholder: 'A URL, a host, a file or a skill',
				}),
				h('button', {}, 'Follow'),
				name && toggle('weak', 'Include what was merely seen')),
			!name && containing && h('p', {}, 'Items ', source('containing', containing)),
			named ? descent(named, params) : given(ask('graph'), graph => sources(graph, status)),
		],
	};
}
