/*
 * One unsafe request on its way through grants, renewals, held responses and repeats, as
 * docs/protocol.md has them. .ci/model checks it, and docs/testing.md says what it leaves out.
 *
 * The network keeps every copy of the request that the client has sent, and may deliver any of them
 * at any time, as often as it likes or never. That is loss, delay, reordering, duplication and
 * retransmission. A copy's index stands for its grant's name and its sequence number.
 *
 * Grants, inquiries and claims have no bound. Only the latest inquiry or claim is kept: all that an
 * earlier one can do is have a number refused, as a renew signal that gets lost does too.
 *
 * Where the code goes by a timer or by its memory, the model may take either way at any moment.
 */

/* The bounds. The device has ciphers of strength 0 to STRONGEST, and the floor may rise past them. */
#ifndef COPIES
#define COPIES 2
#define TICKS 1
#define STRONGEST 1
#endif

/* The faults that $FAULT can plant, each with a piece of the assertion that must catch it. */
#define no_replay_window 1 /* breaks runs<=1 */
#define repeats_without_asking 2 /* breaks runs<=1 */
#define renew_in_place_of_held 3 /* breaks runs<=1 */
#define inquiry_leaves_the_number_free 4 /* breaks runs<=1 */
#define unknown_grant_means_not_run 5 /* breaks runs<=1 */
#define age_counts_from_the_inquiry 6 /* breaks runs<=1 */
#define age_despite_an_echo 7 /* breaks runs<=1 */
#define runs_past_its_promise 8 /* breaks runs<=1 */
#define copy_has_no_name 9 /* breaks runs<=1 */
#define any_resource_takes_copies 10 /* breaks runs<=1 */
#define floor_checked_only_for_grants 11 /* breaks >=floor */
#define response_skips_the_floor 12 /* breaks >=floor */
#define inquiry_skips_the_floor 13 /* breaks >=floor */
#define claim_skips_the_floor 14 /* breaks >=floor */
#define PLANTED(name) (fault == name)

/* Prints the name once. The check fails if one is never printed. */
#define REACHED(name) c_code { { static int seen; if (!seen) { seen = 1; puts("reached " #name); } } }

byte fault;

#define NONE 0
#define NO_AGE 255
#define FIRST 0
#define SECOND 1

mtype = {
  /* The request is for an ordinary resource, for a queue, or one that its caller allows to repeat. */
  ORDINARY, QUEUED, REPEATABLE,
  REQUEST, INQUIRY, CLAIM,
  /* Replies, of which some are outcomes too. */
  RESPONSE, CHALLENGE, RENEW, HELD, LOST, FLOOR, FLOOR_AFTER_RUN, NOT_RUN, UNKNOWN, COPY_WANTED,
  RUNNING,
  /* What has become of the first server. Cut off, it lives on but cannot renew its promise. */
  SERVING, CRASHED, STOPPED, CUT_OFF
};

/* Each message has its own copy of its grant, which the server may forget apart from the others. */
typedef Grant {
  bit server;
  bool in_memory;
  byte strength;
};

typedef Message {
  mtype kind;
  Grant under;
  byte subject;  /* the copy that an inquiry is about, or the first copy that a request names */
  bool has_echo;
  /* At the server of its grant. */
  bool seen;
  mtype outcome;
};

#define QUESTION (COPIES + 1)
Message message[QUESTION + 1];
byte copies;

/* The world. */
mtype resource;
byte time, floor;
byte runs, stored_key;
bool told_not_run;

/* The servers. */
mtype first_server = SERVING;
byte ended_at;      /* by the first server's promise */
byte forgot_at[2];  /* when each last dropped a grant */
byte issued_at;     /* the client's grant */
bool inquiry_waits;

/* The client. It listens only for the reply to its latest message, as OSCORE binds the two. */
mtype step = REQUEST;
mtype reply;
Grant grant;
bool is_issued, is_granted;  /* in between, the answer is on its way */
byte arrived_at, sent_at, age;
byte awaited, first_copy;
bit ticket;                  /* the server that gave it */
bool has_echo, done;

#define is_alive(server) (server == SECOND || first_server == SERVING || first_server == CUT_OFF)
#define server_of(m) message[m].under.server
#define strength_of(m) message[m].under.strength
#define is_copy_in_doubt(m) (message[m].subject != NONE && resource != REPEATABLE)

/* ---- Clearing what can no longer matter, so that equal states look equal ---- */

#define may_be_asked_about(m) (m == copies && (awaited == m || step == INQUIRY))

inline clear(m) {
  d_step {
    message[m].kind = NONE; message[m].subject = NONE; message[m].has_echo = false;
    message[m].seen = false; message[m].outcome = NONE;
    message[m].under.server = 0; message[m].under.in_memory = false; message[m].under.strength = 0
  }
}

inline tidy(m) {
  if
  :: !may_be_asked_about(m) &&
     (message[m].seen || !message[m].under.in_memory || !is_alive(server_of(m))) -> clear(m)
  :: else
  fi
}

/* ---- The properties ---- */

inline use_cipher_of(m) {
  assert(strength_of(m) >= floor)  /* nothing under the floor */
}

/* A queue drops a copy by its name, and the upstream of a repeatable request by its key. */
inline execute(m) {
  use_cipher_of(m);
  key = (message[m].subject != NONE -> message[m].subject : m);
  if
  :: resource != ORDINARY && stored_key == key -> REACHED(a_copy_is_dropped)
  :: else -> runs++; stored_key = key
  fi;
  assert(runs <= 1);     /* no request runs twice */
  assert(!told_not_run)  /* nor at all, once its caller has heard that it did not */
}

#include "server.pml"

proctype world() {
end:
  do
  :: atomic { !done && time < TICKS -> time++ }
  :: atomic { floor <= STRONGEST -> floor++ }
  :: atomic {
      !done && first_server == SERVING -> ended_at = time;
      if
      :: first_server = CRASHED
      :: first_server = STOPPED
      :: first_server = CUT_OFF
      fi
    }
  od
}

/* ---- The client: Recovery in Java, and exchange.c and response.c in C ---- */

inline transmit() {
  if
  :: step == REQUEST ->
    copies++;
    awaited = copies;
    message[awaited].subject = (PLANTED(copy_has_no_name) -> NONE : first_copy);
    message[awaited].has_echo = has_echo;
    sent_at = time
  :: step == INQUIRY ->
    awaited = QUESTION;
    message[awaited].subject = copies;
    if
    :: message[copies].has_echo && !PLANTED(age_despite_an_echo) -> age = NO_AGE
    :: else -> age = (arrived_at > sent_at -> arrived_at - sent_at : 0)
    fi
  :: step == CLAIM -> awaited = QUESTION
  fi;
  message[awaited].kind = step;
  message[awaited].under.server = grant.server;
  message[awaited].under.in_memory = grant.in_memory;
  message[awaited].under.strength = grant.strength;
  has_echo = false
}

inline drop_grant() {
  is_issued = false; is_granted = false; has_echo = false;
  grant.server = 0; grant.in_memory = false; grant.strength = 0;
  issued_at = 0; arrived_at = 0
}

inline stop_listening() {
  awaited = NONE; reply = NONE; inquiry_waits = false; age = 0;
  clear(QUESTION);
  tidy(copies);
  sent_at = (step == INQUIRY -> sent_at : 0);
  ticket = (step == CLAIM -> ticket : 0)
}

inline repeat() {
  first_copy = (first_copy == NONE -> copies : first_copy);
  step = REQUEST
}

inline obey() {
  if
  :: reply == RESPONSE ->
    if
    :: step == CLAIM -> REACHED(a_held_response_is_claimed)
    :: step == INQUIRY -> REACHED(an_inquiry_brings_the_response)
    :: step == REQUEST && server_of(awaited) == FIRST && first_server == CUT_OFF && copies > 1 &&
       message[awaited].has_echo -> REACHED(a_challenged_request_runs)
    :: step == REQUEST && first_copy != NONE && resource == QUEUED -> REACHED(a_copy_in_doubt_runs)
    :: step == REQUEST && first_copy == NONE && copies > 1 -> REACHED(a_request_runs_on_its_repeat)
    :: else
    fi;
    done = true
  :: reply == CHALLENGE -> has_echo = true
  :: reply == RENEW ->
    if
    :: grant.strength < floor -> REACHED(a_rising_floor_renews_a_grant)
    :: else
    fi;
    drop_grant()
  :: reply == HELD -> step = CLAIM; ticket = grant.server; drop_grant()
  :: reply == NOT_RUN -> step = REQUEST
  :: reply == FLOOR ->
    REACHED(the_floor_refuses_a_request);
    told_not_run = first_copy == NONE && fault == NONE;  /* a fault must break its own property */
    assert(!told_not_run || runs == 0);
    done = true
  :: reply == FLOOR_AFTER_RUN -> REACHED(the_floor_withholds_a_response); done = true
  :: reply == COPY_WANTED -> repeat()
  :: reply == LOST || reply == UNKNOWN ->
    if
    :: resource == REPEATABLE -> REACHED(a_repeatable_request_is_repeated); repeat()
    :: true -> done = true
    fi
  fi
}

proctype client() {
end:
  do
  :: atomic { is_issued && !is_granted -> is_granted = true; arrived_at = time }
  :: atomic { is_granted && awaited == NONE -> transmit() }
  :: atomic {
      reply != NONE -> obey();
      if
      :: done || (step == REQUEST && copies == COPIES) ->
        done = true; step = NONE; first_copy = NONE;
        ended_at = 0; forgot_at[FIRST] = 0; forgot_at[SECOND] = 0;
        drop_grant()
      :: else
      fi;
      stop_listening()
    }
  /* An unprotected error, which anyone can forge; a move; or a reply that is late. */
  :: atomic {
      awaited != NONE && (copies < COPIES || !PLANTED(repeats_without_asking)) ->
      step = (step == REQUEST && !PLANTED(repeats_without_asking) -> INQUIRY : step);
      stop_listening()
    }
  /* Any of those may end the grant too, and so may the client's own clock. */
  :: atomic { is_granted && awaited == NONE -> drop_grant() }
  od
}

init {
  byte n;
  atomic {
    c_code { now.fault = getenv("FAULT") ? atoi(getenv("FAULT")) : 0; };
    if
    :: resource = ORDINARY
    :: resource = QUEUED
    :: resource = REPEATABLE
    fi;
    /* As after a challenge, whose copy is long dead. */
    if
    :: has_echo = true
    :: true
    fi;
    run client();
    run serve_offers();
    run serve_questions();
    for (n : 1 .. COPIES) {
      run serve_copy(n)
    };
    run world()
  }
}
