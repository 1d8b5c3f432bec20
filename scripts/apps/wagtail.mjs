// Wagtail: a CMS with long forms in a pane, a rich-text editor, choosers in dialogs, and uploads.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { ACCOUNT } from './fixtures.mjs';
import {
  button,
  checkbox,
  click,
  dropdown,
  editor,
  field,
  item,
  link,
  select,
  tab,
  type,
  typeAtFocus,
  upload,
} from './steps.mjs';

const SETTINGS = `
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
`;

const MODELS = `from django.db import models
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page


class HomePage(Page):
    subpage_types = ["home.ArticlePage"]


class ArticlePage(Page):
    intro = models.CharField(max_length=250, blank=True)
    body = RichTextField(blank=True)
    photo = models.ForeignKey("wagtailimages.Image", null=True, blank=True, on_delete=models.SET_NULL, related_name="+")
    sections = StreamField([("heading", blocks.CharBlock()), ("quote", blocks.BlockQuoteBlock())], blank=True)
    category = models.CharField(max_length=20, blank=True, choices=[(c, c) for c in ["News", "Events", "Guides"]])
    date = models.DateField("Post date", null=True, blank=True)
    author = models.CharField(max_length=80)

    content_panels = Page.content_panels + ["intro", "body", "photo", "sections", "category", "date", "author"]
`;

const SEED = `import io
from django.contrib.auth.models import User
from django.core.files.images import ImageFile
from PIL import Image as Picture
from wagtail.images.models import Image
from home.models import ArticlePage, HomePage

User.objects.create_superuser("${ACCOUNT.user}", "admin@example.com", "${ACCOUNT.password}")
for title, colour in [("Lighthouse", "gold"), ("Ferry", "navy"), ("Crane", "tomato")]:
    data = io.BytesIO()
    Picture.new("RGB", (320, 200), colour).save(data, "PNG")
    Image.objects.create(title=title, file=ImageFile(data, name=title.lower() + ".png"))
home = HomePage.objects.get()
for title in ["Opening hours", "Ferry times", "Harbour history", "Mooring fees", "Old notice", "Safety rules"]:
    page = home.add_child(instance=ArticlePage(title=title, author="Maria", body="<p>To be written.</p>"))
    page.save_revision().publish()
home.add_child(instance=ArticlePage(title="Winter closures", author="Chen", live=False)).save_revision()
`;

export const app = {
  registry: 'pip',
  packages: ['wagtail==8.1.1', 'Django==5.2.20'],
  account: ACCOUNT,
  readyPath: '/admin/login/',
  data: { SETTINGS, MODELS, SEED },
  async create({ home, run, write }) {
    await run('wagtail', 'start', 'harbor', '.');
    appendFileSync(`${home}/harbor/settings/dev.py`, SETTINGS);
    write({
      'home/models.py': MODELS,
      'home/templates/home/article_page.html':
        '{% load wagtailcore_tags %}<title>{{ page.title }}</title><h1>{{ page.title }}</h1>{{ page.body|richtext }}',
    });
    await run('python', 'manage.py', 'makemigrations', 'home');
    await run('python', 'manage.py', 'migrate');
    await run('python', 'manage.py', 'shell', '--command', SEED);
  },
  command: ({ port }) => ['python', 'manage.py', 'runserver', '--noreload', `127.0.0.1:${port}`],
};

const QUERY = `import json, sqlite3, sys
database = sqlite3.connect("db.sqlite3")
database.row_factory = sqlite3.Row
print(json.dumps([dict(row) for row in database.execute(sys.argv[1], sys.argv[2:])]))`;

const rows = async ({ run }, sql, ...values) => JSON.parse(await run('python', '-S', '-c', QUERY, sql, ...values));

async function article(app, title) {
  const sql = 'select * from wagtailcore_page join home_articlepage on id = page_ptr_id where title = ?';
  return (await rows(app, sql, title))[0];
}

async function edit(agent, title) {
  await agent.open('/admin/pages/3/');
  await agent.do(click(link(title)));
}

async function publish(agent) {
  await agent.do(click(button('More actions')));
  await agent.do(click(button('Publish')));
  await agent.see(/(has been|created and) published/);
}

const PARAGRAPHS = ['The harbour opened in 1887.', 'A storm (the "great gale") closed it in 1953.'];

export const tasks = [
  {
    name: 'sign-in',
    goal: 'Sign in',
    isSignIn: true,
    async run(agent) {
      await agent.open('/admin/');
      await agent.do(
        type(field('Username'), ACCOUNT.user),
        type(field('Password'), ACCOUNT.password),
        click(button('Sign in')),
      );
      await agent.see('Dashboard');
    },
    check: async app => assert.ok((await rows(app, 'select last_login from auth_user'))[0].last_login, 'no sign-in'),
  },
  {
    name: 'create-page',
    goal: 'Fill a long form in a pane, whose last field is required, and publish the page',
    async run(agent) {
      await agent.open('/admin/pages/add/home/articlepage/3/');
      await agent.do(
        type(field('Title'), 'Regatta weekend'),
        type(field('Intro'), 'Forty boats are expected.'),
        select(dropdown('Category'), 'Events'),
        type(field('Post date'), '2027-06-12'),
        type(field('Author'), 'Chen'),
      );
      await publish(agent);
    },
    async check(app) {
      const { live, intro, category, date, author } = (await article(app, 'Regatta weekend')) ?? {};
      assert.deepEqual(
        [live, intro, category, date, author],
        [1, 'Forty boats are expected.', 'Events', '2027-06-12', 'Chen'],
      );
    },
  },
  {
    name: 'rich-text',
    goal: "Replace a page's body with two paragraphs, in a rich-text editor",
    async run(agent) {
      await edit(agent, 'Harbour history');
      await agent.do(type(editor('Body'), PARAGRAPHS.join('\n')));
      await publish(agent);
    },
    async check(app) {
      const { body } = await article(app, 'Harbour history');
      const paragraphs = [...body.matchAll(/<p[^>]*>(.*?)<\/p>/g)].map(([, text]) => text.replaceAll('&quot;', '"'));
      assert.deepEqual(paragraphs, PARAGRAPHS);
    },
  },
  {
    name: 'choose-image',
    goal: "Choose a page's photo in a dialog",
    async run(agent) {
      await edit(agent, 'Ferry times');
      await agent.do(click(button('Choose an image')));
      await agent.do(click(link(/^Ferry( Ferry)?$/)));
      await publish(agent);
    },
    async check(app) {
      const [{ id }] = await rows(app, "select id from wagtailimages_image where title = 'Ferry'");
      assert.equal((await article(app, 'Ferry times')).photo_id, id);
    },
  },
  {
    name: 'add-block',
    goal: 'Add a heading block from a popover',
    async run(agent) {
      await edit(agent, 'Mooring fees');
      await agent.do(click(button('Insert a block')));
      await agent.do(click(item('Heading')), typeAtFocus('Fees by length'));
      await publish(agent);
    },
    async check(app) {
      const blocks = JSON.parse((await article(app, 'Mooring fees')).sections);
      assert.deepEqual(
        blocks.map(block => [block.type, block.value]),
        [['heading', 'Fees by length']],
      );
    },
  },
  {
    name: 'upload-image',
    goal: 'Upload an image, which the page reads and previews before it sends it',
    async run(agent) {
      await agent.open('/admin/images/multiple/add/');
      await agent.do(
        upload(button(/^files|choose (file|from your computer)/i, { nth: -1, find: 'choose' }), 'pier.png'),
      );
      await agent.see('Upload successful');
    },
    check: async app =>
      assert.equal((await rows(app, "select id from wagtailimages_image where title = 'pier'")).length, 1),
  },
  {
    name: 'delete-page',
    goal: "Delete a page, from its row's menu",
    async run(agent) {
      await agent.open('/admin/pages/3/');
      await agent.do(click(button("More options for 'Old notice'")));
      await agent.do(click(link(/^Delete/)));
      await agent.do(click(button('Yes, delete it')));
      await agent.see(/' deleted/);
    },
    check: async app => assert.ok(!(await article(app, 'Old notice')), 'it is still there'),
  },
  {
    name: 'add-user',
    goal: 'Add an editor, in a form with two tabs',
    async run(agent) {
      await agent.open('/admin/users/new/');
      await agent.do(
        type(field('Username'), 'maria'),
        type(field('Email'), 'maria@example.com'),
        type(field('First Name'), 'Maria'),
        type(field('Last Name'), 'Silva'),
        type(field('Password'), 'walnut-ferry-77'),
        type(field('Password confirmation'), 'walnut-ferry-77'),
        click(tab('Roles')),
      );
      await agent.do(click(checkbox('Editors')), click(button('Create')));
      await agent.see(/' created/);
    },
    async check(app) {
      const sql = `select email, name from auth_user join auth_user_groups on auth_user.id = user_id
        join auth_group on auth_group.id = group_id`;
      assert.deepEqual(await rows(app, sql), [{ email: 'maria@example.com', name: 'Editors' }]);
    },
  },
  {
    name: 'search-pages',
    goal: "Search as you type, and read a page's status from the table",
    async run(agent) {
      await agent.open('/admin/pages/3/');
      await agent.do(type(field('Search term'), 'Winter'));
      await agent.see(/There is 1 match|1-1 of 1/);
      return agent.read(/\b(draft|live)\b(?! page)/i, 'draft');
    },
    async check(app, answer) {
      assert.equal(answer?.toLowerCase(), (await article(app, 'Winter closures')).live ? 'live' : 'draft');
    },
  },
];
