#!lua flags=no-writes
--[[
  Says what this server holds of a sale.

  Returns  the server's id (empty on a replica), '1' if the sale passes the fence, its epoch, the sequence numbers
           of its last change and of the last one flushed, and its format
]]
--- @include meta
return { server or '', passesFence() and '1' or '', meta.epoch, tostring(meta.seq), tostring(meta.flushed), tostring(meta.format) }
