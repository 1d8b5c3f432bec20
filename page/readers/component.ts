// The component that made an element, from what development builds of React, Vue and Svelte leave on it.

interface Component {
  framework: string;
  names: string[];
  source?: string | undefined;
  stack?: string;
}

interface Named {
  name?: string;
  displayName?: string;
  /** What `forwardRef` and `memo` wrap. */
  render?: Named;
  type?: Named;
}

/** A fiber, or what React knows of a server component. */
interface Fiber extends Named {
  _debugOwner?: Fiber | null;
  /** Before React 19. */
  _debugSource?: { fileName: string; lineNumber: number } | null;
  _debugStack?: Error | null;
}

interface VueOptions {
  name?: string;
  __name?: string;
  __file?: string;
}

interface VueInstance {
  type?: VueOptions;
  parent?: VueInstance | null;
  /** Vue 2. */
  $options?: VueOptions;
  $parent?: VueInstance;
}

interface SvelteEntry {
  type?: string;
  file: string;
  parent?: SvelteEntry | null;
}

interface Marked extends Element {
  __vueParentComponent?: VueInstance;
  __vue__?: VueInstance;
  /** Before Svelte 5 it has `char`, and counts lines from 0. */
  __svelte_meta?: { loc: { file: string; line: number; char?: number }; parent?: SvelteEntry | null };
}

const MAX_NAMES = 4;
const MAX_OWNERS = 30;

function chain<Link>(first: Link | null | undefined, next: (link: Link) => Link | null | undefined): Link[] {
  const links: Link[] = [];
  for (let link = first; link && links.length < MAX_OWNERS; link = next(link)) links.push(link);
  return links;
}

const isOwn = (file: string | undefined): boolean => file !== undefined && !file.includes('node_modules');
const stemOf = (file: string | undefined): string | undefined => file?.replace(/^.*[\\/]|\.\w+$/g, '');
const nameOf = (type: Named | undefined): string | undefined =>
  type && (type.displayName || type.name || nameOf(type.render ?? type.type));
const known = (names: (string | undefined)[]): string[] => names.flatMap(name => name || []).slice(0, MAX_NAMES);

function react(element: Element): Component | undefined {
  const key = Object.keys(element).find(name => name.startsWith('__reactFiber$'));
  const fibers = chain(key ? (Reflect.get(element, key) as Fiber) : undefined, fiber => fiber._debugOwner);
  if (fibers.length < 2) return undefined;
  const names = known(fibers.slice(1).map(owner => nameOf(owner.type ?? owner)));
  const source = fibers.map(fiber => fiber._debugSource).find(place => isOwn(place?.fileName));
  if (source) return { framework: 'React', names, source: `${source.fileName}:${source.lineNumber}` };
  // The frames nearest the top made the element. A library's component has none of the app's, so its owner's follow.
  const frames = fibers.flatMap(fiber => fiber._debugStack?.stack?.split('\n').slice(1, 4) ?? []);
  return { framework: 'React', names, stack: frames.join('\n') };
}

function vue({ __vueParentComponent, __vue__ }: Marked): Component | undefined {
  const instances = chain(__vueParentComponent ?? __vue__, instance => instance.parent ?? instance.$parent);
  const options = instances.flatMap(instance => instance.$options ?? instance.type ?? []);
  if (options.length === 0) return undefined;
  const names = known(options.map(({ name, __name, __file }) => name ?? __name ?? stemOf(__file)));
  return { framework: 'Vue', names, source: options.map(({ __file }) => __file).find(isOwn) };
}

function svelte({ __svelte_meta: meta }: Marked): Component | undefined {
  if (!meta) return undefined;
  const { file, line, char } = meta.loc;
  const users = chain(meta.parent, entry => entry.parent).filter(entry => entry.type === 'component');
  const names = known([file, ...users.map(entry => entry.file)].map(stemOf));
  return { framework: 'Svelte', names, source: `${file}:${line + (char === undefined ? 0 : 1)}` };
}

/** An element that a library or `innerHTML` made belongs to the component around it. */
export function component(element: Element): Component | undefined {
  for (const at of chain(element, inner => inner.parentElement ?? (inner.getRootNode() as ShadowRoot).host)) {
    const found = react(at) ?? vue(at) ?? svelte(at);
    if (found) return found;
  }
  return undefined;
}
