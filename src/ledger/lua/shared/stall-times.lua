-- Defines LONG_WAIT_MS, FROZEN_MS, MAX_BUSY_DELAY_MS.

-- A wait or a silence of this length is a stall. `port-wait.ts` has the same.
local LONG_WAIT_MS = 2000
-- For so long, a process that is silent and has not signed off may be frozen, with payments waiting for it.
local FROZEN_MS = 60 * 1000
-- Strangers can keep the service busy, so that puts nothing off for longer.
local MAX_BUSY_DELAY_MS = 30 * 60 * 1000
