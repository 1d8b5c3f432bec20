// Streamlit: an app that boots and answers over a socket, with custom sliders and dropdowns, and a grid on a canvas.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { button, checkbox, click, dropdown, field, press, select, slider, tab, type, upload } from './steps.mjs';

// Each page writes what it was given to a file, which is what confirms a task.
const SCRIPT = `import datetime, json, pathlib, time
import pandas as pd
import streamlit as st


def record(task, **values):
    pathlib.Path(task + ".json").write_text(json.dumps(values, default=str))


def quote():
    st.title("Quote")
    region = st.selectbox("Region", ["North", "South", "East", "West"])
    units = st.slider("Units", 0, 100, 10)
    customer = st.text_input("Customer")
    if st.button("Compute"):
        time.sleep(0.8)
        record("quote", region=region, units=units, customer=customer)
        st.success(f"{customer} owes {units * 7 + len(region)} in {region}")


def booking():
    st.title("Booking")
    with st.form("booking"):
        vessel = st.text_input("Vessel")
        berth = st.selectbox("Berth", [f"Berth {number}" for number in range(1, 401)])
        services = st.multiselect("Services", ["Fuel", "Water", "Power", "Waste", "Pilot"])
        crew = st.number_input("Crew", 1, 50, 2)
        size = st.radio("Size", ["Small", "Medium", "Large"])
        notes = st.text_area("Notes")
        insured = st.checkbox("Insured")
        if st.form_submit_button("Book"):
            record("booking", vessel=vessel, berth=berth, services=services, crew=crew, size=size, notes=notes, insured=insured)
            st.success(f"Booked {berth} for {vessel}")


def stock():
    st.title("Stock")
    table = pd.read_csv("inventory.csv")
    st.dataframe(table, hide_index=True)
    upload = st.file_uploader("Delivery", type="csv")
    if upload:
        total = int(pd.read_csv(upload)["stock"].sum())
        record("delivery", name=upload.name, total=total)
        st.info(f"The delivery holds {total} items")


@st.dialog("Cancel an order")
def cancel():
    reason = st.text_input("Reason")
    if st.button("Confirm"):
        record("cancel", reason=reason)
        st.session_state.cancelled = True
        st.rerun()


def orders():
    st.title("Orders")
    current, past = st.tabs(["Current", "Past"])
    if current.button("Cancel order"):
        cancel()
    if st.session_state.get("cancelled"):
        current.warning("The order was cancelled")
    with past.expander("Last year"):
        st.table(pd.read_csv("orders.csv").set_index("order"))


def assistant():
    st.title("Assistant")
    message = st.chat_input("Your message")
    if message:
        with open("messages.jsonl", "a") as log:
            print(json.dumps(message), file=log)
        st.chat_message("user").text(message)

        def answer():
            for word in f"I have read your message, and its line count is {len(message.splitlines())}.".split():
                time.sleep(0.1)
                yield word + " "

        st.chat_message("assistant").write_stream(answer)


st.navigation([st.Page(page, title=page.__name__.title()) for page in [quote, booking, stock, orders, assistant]]).run()
`;

export const app = {
  registry: 'pip',
  packages: ['streamlit==1.69.0'],
  readyPath: '/_stcore/health',
  data: {
    'app.py': SCRIPT,
    'inventory.csv': 'item,stock\nanchor,18\nbuoy,4731\nrope,260\n',
    'orders.csv': 'order,customer,total\nA-101,Aurora,820\nA-102,Beluga,946\nA-103,Calypso,310\n',
  },
  create: ({ write }, files) => write(files),
  command: ({ port }) => [
    'streamlit',
    'run',
    'app.py',
    '--server.address=127.0.0.1',
    `--server.port=${port}`,
    '--server.headless=true',
    '--server.fileWatcherType=none',
    '--browser.gatherUsageStats=false',
  ],
};

const recorded = ({ home }, file) => JSON.parse(readFileSync(`${home}/${file}`, 'utf8'));

const MESSAGE = 'Please book:\n  two tugs\n  one pilot';

export const tasks = [
  {
    name: 'quote',
    goal: 'Set a dropdown and a slider, and read a result that comes over a socket',
    async run(agent) {
      await agent.open('/');
      await agent.do(
        select(dropdown(/Region/), 'East'),
        type(slider(/^Units/), '42'),
        type(field('Customer'), 'Ada'),
        click(button('Compute')),
      );
      await agent.see('Ada owes 298 in East');
    },
    check: app => assert.deepEqual(recorded(app, 'quote.json'), { region: 'East', units: 42, customer: 'Ada' }),
  },
  {
    name: 'booking',
    goal: 'Fill a long form in a pane, with a virtual list of 400 options and a multiple choice',
    async run(agent) {
      await agent.open('/booking');
      await agent.do(
        type(field('Vessel'), 'Aurora'),
        select(dropdown(/Berth/), 'Berth 317'),
        select(dropdown(/Services/), 'Water'),
        press('Escape'),
        type(field('Crew'), '12'),
        click(checkbox('Large')),
        type(field('Notes'), 'Arrives late.\nNeeds a ladder.'),
        click(checkbox('Insured')),
        click(button('Book')),
      );
      await agent.see('Booked Berth 317 for Aurora');
    },
    check: app =>
      assert.deepEqual(recorded(app, 'booking.json'), {
        vessel: 'Aurora',
        berth: 'Berth 317',
        services: ['Water'],
        crew: 12,
        size: 'Large',
        notes: 'Arrives late.\nNeeds a ladder.',
        insured: true,
      }),
  },
  {
    name: 'read-grid',
    goal: 'Read a cell of a grid that is drawn on a canvas',
    async run(agent) {
      await agent.open('/stock');
      return agent.read(/buoy\D{1,40}(\d{3,})/, 'buoy');
    },
    check: (_, answer) => assert.ok(app.data['inventory.csv'].includes(`buoy,${answer}\n`), answer),
  },
  {
    name: 'upload-file',
    goal: 'Upload a table, and read its total',
    async run(agent) {
      await agent.open('/stock');
      await agent.do(upload(button(/^(upload )?Upload$/), 'stock.csv'));
      await agent.see('The delivery holds 62 items');
    },
    check: app => assert.deepEqual(recorded(app, 'delivery.json'), { name: 'stock.csv', total: 62 }),
  },
  {
    name: 'dialog',
    goal: 'Cancel an order in a dialog',
    async run(agent) {
      await agent.open('/orders');
      await agent.do(click(button('Cancel order')));
      await agent.do(type(field('Reason'), 'Storm warning'), click(button('Confirm')));
      await agent.see('The order was cancelled');
    },
    check: app => assert.deepEqual(recorded(app, 'cancel.json'), { reason: 'Storm warning' }),
  },
  {
    name: 'read-table',
    goal: "Read an order's total, in a closed section of another tab",
    async run(agent) {
      await agent.open('/orders');
      await agent.do(click(tab('Past')));
      await agent.do(click(button(/Last year/)));
      return agent.read(/Beluga\W+(\d+)/, 'Beluga');
    },
    check: (_, answer) => assert.ok(app.data['orders.csv'].includes(`Beluga,${answer}\n`), answer),
  },
  {
    name: 'chat',
    goal: 'Send three lines as one chat message, and read an answer that comes word by word',
    async run(agent) {
      await agent.open('/assistant');
      await agent.do(type(field('Your message'), MESSAGE), press('Enter'));
      await agent.see('line count is 3.');
    },
    check: ({ home }) => assert.equal(readFileSync(`${home}/messages.jsonl`, 'utf8'), `${JSON.stringify(MESSAGE)}\n`),
  },
];
