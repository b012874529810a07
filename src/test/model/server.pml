/* The server's part of grants.pml: RequestGate, ServingLayer, Responder, Outcomes and Succession. */

inline send(m, what) {
  if
  :: m == awaited -> reply = what
  :: else
  fi
}

/* Responder.release and Responder.tell: the floor is that of the moment. */
inline release(m) {
  if
  :: strength_of(m) >= floor ||
     (message[m].kind == REQUEST && PLANTED(response_skips_the_floor)) ||
     (message[m].kind == INQUIRY && PLANTED(inquiry_skips_the_floor)) ||
     (message[m].kind == CLAIM && PLANTED(claim_skips_the_floor)) ->
    use_cipher_of(m);
    send(m, RESPONSE)
  :: else ->
    if
    :: floor > STRONGEST -> send(m, FLOOR_AFTER_RUN)
    :: else -> send(m, (PLANTED(renew_in_place_of_held) -> RENEW : HELD))
    fi
  fi
}

inline turn_down(m, what) {
  message[m].outcome = NOT_RUN;
  send(m, what)
}

inline take_request(m) {
  if
  :: first_server == CUT_OFF && server_of(m) == FIRST && !message[m].has_echo &&
     !PLANTED(runs_past_its_promise) ->
    turn_down(m, CHALLENGE)
  :: else ->
    if
    :: is_copy_in_doubt(m) && (floor > STRONGEST ||
                               (resource != QUEUED && !PLANTED(any_resource_takes_copies))) ->
      REACHED(a_copy_in_doubt_is_turned_down);
      turn_down(m, UNKNOWN)
    :: else ->
      if
      :: floor > STRONGEST -> turn_down(m, FLOOR)
      :: floor <= STRONGEST -> turn_down(m, RENEW)  /* the grant may have expired or been replaced */
      :: strength_of(m) >= floor || PLANTED(floor_checked_only_for_grants) ->
        execute(m);
        message[m].outcome = RUNNING
      fi
    fi
  fi
}

/* Succession.sentAtMostAgo: the age counts back from when the asking grant was issued. */
#define age_ends (PLANTED(age_counts_from_the_inquiry) -> time : issued_at)
#define was_sent_after(moment) (age != NO_AGE && age_ends - age > moment)

/* Outcomes.find, which sets `found`. */
inline find(m, about) {
  found = UNKNOWN;
  if
  :: server_of(about) == server_of(m) ->
    if
    :: !message[about].seen && message[about].under.in_memory ->
      REACHED(not_run_by_the_replay_window);
      message[about].seen = !PLANTED(inquiry_leaves_the_number_free);
      message[about].outcome = NOT_RUN;
      found = NOT_RUN
    :: message[about].seen -> found = message[about].outcome
    :: message[about].seen && message[about].outcome != RUNNING  /* the outcome is forgotten */
    :: !message[about].under.in_memory && message[about].outcome != RUNNING ->
      if
      :: was_sent_after(forgot_at[server_of(m)]) ->
        REACHED(not_run_since_the_grant_was_dropped);
        found = NOT_RUN
      :: else
      fi
    fi
  :: server_of(about) == FIRST && server_of(m) == SECOND ->
    if
    :: first_server == STOPPED && message[about].under.in_memory ->
      if
      :: !message[about].seen || message[about].outcome == NOT_RUN ->
        REACHED(not_run_by_the_handover);
        found = NOT_RUN
      :: message[about].outcome == RESPONSE -> found = LOST
      :: message[about].outcome == RESPONSE -> found = RESPONSE  /* a bare code */
      :: message[about].seen
      fi
    :: else ->
      if
      :: was_sent_after(ended_at) || PLANTED(unknown_grant_means_not_run) ->
        if
        :: first_server == CRASHED -> REACHED(not_run_since_the_crash)
        :: else
        fi;
        found = NOT_RUN
      :: true  /* the promise may not have run out yet */
      fi
    fi
  :: else
  fi
}

inline take_inquiry(m) {
  find(m, message[m].subject);
  /* StoredRequests.refine. */
  if
  :: (found == UNKNOWN || found == LOST) && resource == QUEUED && stored_key == message[m].subject ->
    REACHED(the_queue_answers_an_inquiry);
    found = RESPONSE
  :: else
  fi;
  if
  :: found == RUNNING -> inquiry_waits = true
  :: found == RESPONSE -> release(m)
  :: found == UNKNOWN -> send(m, COPY_WANTED)
  :: found == UNKNOWN && resource != QUEUED -> send(m, UNKNOWN)
  :: else -> send(m, found)
  fi
}

/* HeldResponses.claim. A held response may have expired, and no other server has it. */
inline take_claim(m) {
  if
  :: ticket == server_of(m) -> release(m)
  :: send(m, LOST)
  fi
}

inline end_request(m) {
  message[m].outcome = RESPONSE;
  if
  :: inquiry_waits && message[QUESTION].subject == m ->
    REACHED(an_inquiry_waits_for_the_request);
    release(QUESTION)
  :: else -> release(m)
  fi
}

/* DeviceState.drop. */
#define can_forget(which) (which.in_memory && is_alive(which.server))
inline forget(which) {
  which.in_memory = false;
  forgot_at[which.server] = time
}

#define is_accepted(m) \
  (is_alive(server_of(m)) && message[m].under.in_memory && (!message[m].seen || PLANTED(no_replay_window)))

proctype serve_copy(byte n) {
  byte key;
end:
  do
  :: atomic { is_accepted(n) -> message[n].seen = true; take_request(n); key = NONE; tidy(n) }
  :: atomic { is_alive(server_of(n)) && message[n].outcome == RUNNING -> end_request(n) }
  :: atomic { may_be_asked_about(n) && can_forget(message[n].under) -> forget(message[n].under) }
  od
}

proctype serve_questions() {
  mtype found;
end:
  do
  :: atomic {
      is_accepted(QUESTION) -> message[QUESTION].seen = true;
      if
      :: message[QUESTION].kind == INQUIRY -> take_inquiry(QUESTION); found = NONE
      :: message[QUESTION].kind == CLAIM -> take_claim(QUESTION)
      fi
    }
  od
}

proctype serve_offers() {
end:
  do
  /* GrantApplication, with the cheapest cipher. The answer to an earlier offer counts as lost. */
  :: atomic {
      !done && !is_granted && floor <= STRONGEST ->
      if
      :: is_alive(FIRST) -> grant.server = FIRST
      :: first_server != SERVING -> grant.server = SECOND
      fi;
      grant.strength = floor;
      grant.in_memory = true;
      issued_at = time;
      is_issued = true
    }
  :: atomic { is_granted && step == REQUEST && awaited == NONE && can_forget(grant) -> forget(grant) }
  od
}
