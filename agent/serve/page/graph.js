// Draws a graph of lineage from left to right.

import { h, svg } from './dom.js';
import { spelledOut } from './invisible.js';
import { scroller } from './parts.js';
import { to } from './route.js';
import { EVIDENCE, evidence, sourceName } from './terms.js';
import { clipped, count, number } from './words.js';

const NODES_MAX = 40;
const LABEL_MAX = 30;

// In pixels. Labels are in a monospaced font, so their width is known.
const LETTER = 7.9, PADDING = 12, HEIGHT = 44, ROW = 58, GAP = 170, MARGIN = 16, BEND = 54, ARROW = 8;

/**
 * @typedef {object} Place
 * @property {Vertex} node
 * @property {string} label
 * @property {Edge} [by] the edge by which it was first reached
 * @property {Place[]} children
 * @property {number} column
 * @property {number} x
 * @property {number} y of its middle
 * @property {number} width
 */

/**
 * Takes the nodes nearest to a source, as trees.
 * @param {Graph} graph
 */
function span({ nodes, edges }) {
	const takers = new Set(edges.map(e => e.to));
	/** @type {Map<number, Place>} */
	const places = new Map();
	/** @type {(node: Vertex, column: number, by?: Edge) => Place} */
	const add = (node, column, by) => {
		const label = clipped(spelledOut(sourceName(node.kind, node.label)), LABEL_MAX);
		const place = { node, label, by, children: [], column, x: 0, y: 0, width: 0 };

		places.set(node.id, place);
		return place;
	};
	/** @param {Vertex} node */
	const fits = node => !places.has(node.id) && places.size < NODES_MAX;

	// Skills that took only from each other have no source above them.
	for (const root of [...nodes.filter(node => !takers.has(node.id)), ...nodes]) {
		const queue = fits(root) ? [add(root, 0)] : [];

		for (const parent of queue) {
			for (const e of edges)
				if (e.from === parent.node.id && fits(nodes[e.to]))
					parent.children.push(add(nodes[e.to], parent.column + 1, e));
			queue.push(...parent.children);
		}
	}
	return places;
}

/**
 * A node is level with its first child, and each leaf has a row to itself.
 * Sources without children take the rows that the first column has free.
 * @param {Place[]} places
 */
function arrange(places) {
	/** @type {number[]} */
	const widths = [];
	const roots = places.filter(p => !p.by), taken = new Set();
	/** @type {(p: Place, x: number, row: number) => number} */
	const put = (p, x, row) => {
		Object.assign(p, { x, y: MARGIN + row * ROW + HEIGHT / 2, width: widths[p.column] });
		if (!p.by)
			taken.add(row);
		return Math.max(row + 1, p.children.reduce((next, c) => put(c, x + p.width + GAP, next), row));
	};
	let free = 0;

	for (const p of places)
		widths[p.column] = Math.max(widths[p.column] ?? 150, p.label.length * LETTER + 2 * PADDING);
	roots.filter(p => p.children.length).reduce((row, p) => put(p, MARGIN, row), 0);
	for (const p of roots.filter(root => !root.children.length)) {
		while (taken.has(free))
			free++;
		put(p, MARGIN, free);
	}
	return {
		width: Math.max(...places.map(p => p.x + p.width)) + BEND,
		height: Math.max(...places.map(p => p.y)) + HEIGHT / 2 + MARGIN,
	};
}

/**
 * The way of an edge, up to the tip of its arrow. A node's first edge comes in
 * level, and any other lower down. None passes behind a node: one within a
 * column goes round its right side, and a long one runs between the rows.
 * @param {Place} a
 * @param {Place} b
 * @param {boolean} first
 */
function way(a, b, first) {
	const x = a.x + a.width, y = first ? b.y : b.y + HEIGHT / 3, lane = b.y + ROW / 2;
	/** @param {number} level */
	const bend = level => `M${x} ${a.y}C${x + BEND / 2} ${a.y} ${x + BEND / 2} ${level} ${x + BEND} ${level}`;

	if (b.column === a.column)
		return { d: `M${x} ${a.y}C${x + BEND} ${a.y} ${x + BEND} ${y} ${x + ARROW} ${y}`, x, y, back: ARROW };
	const d = b.column === a.column + 1 ? bend(y)
		: `${b.column > a.column ? bend(lane) : `M${a.x} ${a.y + HEIGHT / 3}h${-MARGIN}V${lane}`}` +
			`H${b.x - MARGIN + 2}V${y}`;

	return { d: `${d}H${b.x - ARROW}`, x: b.x, y, back: -ARROW };
}

/**
 * @param {Edge} e
 * @param {Place} a
 * @param {Place} b
 */
function edge(e, a, b) {
	const first = b.by === e, { d, x, y, back } = way(a, b, first);

	return svg('g.edge', { 'data-evidence': e.evidence, 'data-link': e.link },
		svg('title', {}, `${a.node.label} to ${b.node.label}: ${e.evidence}, ${e.link}`),
		svg('path.stroke', { d }),
		svg('path.arrow', { d: `M${x} ${y}l${back} -4v8z` }),
		first && svg('text', { x: x - PADDING, y: y - 7, 'text-anchor': 'end' },
			e.link === 'context' ? 'merely seen' : e.evidence));
}

/**
 * @param {Place} place
 * @param {Fate | undefined} fate
 */
function box({ node, label, x, y, width }, fate) {
	const remark = fate?.text ?? (node.removed ? 'removed' : node.once ? 'held it once' : node.kind);

	return svg(node.path ? 'a.node' : 'g.node.root', {
		href: node.path && to('skill', { path: node.path }),
		'data-past': (node.removed || node.once) && '',
		class: fate?.tone,
	},
	svg('title', {}, `${node.label}: ${remark}`),
	svg('rect', { x, y: y - HEIGHT / 2, width, height: HEIGHT, rx: node.path ? 8 : 1 }),
	svg('text.label', { x: x + PADDING, y: y - 3 }, label),
	svg('text.remark', { x: x + PADDING, y: y + 14 }, remark));
}

/**
 * @param {Graph} graph
 * @param {Map<string, Fate>} fates by the skill's path
 */
export function drawGraph(graph, fates) {
	const places = span(graph), all = Array.from(places.values());
	const { width, height } = arrange(all);
	const classes = Object.keys(EVIDENCE).filter(name => graph.edges.some(e => e.evidence === name));

	return [
		scroller('Graph', svg('svg.graph', { width, height },
			graph.edges.map(e => {
				const a = places.get(e.from), b = places.get(e.to);

				return a && b && a !== b ? edge(e, a, b) : [];
			}),
			all.map(place => box(place, fates.get(place.node.path ?? ''))))),
		h('ul.plain.legend', { 'aria-label': 'Classes of evidence' },
			classes.map(name => h('li.spaced', {}, evidence(name), h('span.dim', {}, EVIDENCE[name]))),
			all.length < graph.nodes.length && h('li', {},
				`Only ${number(all.length)} of ${count(graph.nodes.length, 'node')} are drawn. ` +
				'The table has every descendant.')),
	];
}
