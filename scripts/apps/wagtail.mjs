// Wagtail: a CMS with long forms in a pane, a rich-text editor, choosers in dialogs, and uploads.
import { appendFileSync } from 'node:fs';
import { ACCOUNT } from './fixtures.mjs';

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

export const tasks = [];
